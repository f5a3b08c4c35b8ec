# Certificates and the security plugin.

Security:
  fields:
    tls TLS: Encryption between nodes and towards clients.
    config Config: Users, roles and the rest of the security plugin's files.

TLS:
  fields:
    transport TransportTLS: Certificates for traffic between nodes.
    http HTTPTLS: Certificates for the REST API.

Certificate:
  fields:
    generate boolean: Has the operator issue the certificates.
    duration string: {default: 8760h, doc: How long an issued certificate lasts.}
    secret k8s.LocalObjectReference: Secret with your own certificate and key.
    caSecret k8s.LocalObjectReference: Secret with the CA certificate, and with its key if the operator is to sign.
    enableHotReload boolean: Picks up renewed certificates without a restart.

DashboardsTLS:
  base: Certificate
  fields:
    enable boolean: Whether Dashboards serves HTTPS.

NodeTLS:
  base: Certificate
  fields:
    enabled boolean: Whether this traffic is encrypted.
    adminDn []string: Distinguished names of the certificates with admin rights.
    rotateDaysBeforeExpiry integer: {default: -1, doc: Renews an issued certificate this many days before it ends. -1 means never.}

TransportTLS:
  base: NodeTLS
  fields:
    perNode boolean: Gives each node a certificate of its own.
    nodesDn []string: Distinguished names of the certificates that count as nodes.

HTTPTLS:
  base: NodeTLS
  fields:
    customFQDN string: A DNS name of your own for the issued certificate.

Config:
  fields:
    securityConfigSecret k8s.LocalObjectReference: Secret with the plugin's YAML files.
    adminSecret k8s.LocalObjectReference: Secret with the admin certificate that applies those files.
    adminCredentialsSecret k8s.LocalObjectReference: Secret with the username and password that the operator signs in with.
    operatorClientCert k8s.LocalObjectReference: Secret with a client certificate that the operator signs in with instead.
    operatorClientServerName string: Name that the operator expects in the server's certificate.
    updateJob pod.Scheduled: The Job that applies the plugin's files.
