# OpenStackCluster and its template, v1beta2, as changes to v1beta1.

OpenStackCluster:
  base: v1beta1.OpenStackCluster
  fields:
    spec Spec:
    status v1beta2-status.Cluster:

OpenStackClusterTemplate:
  base: v1beta1.OpenStackClusterTemplate
  fields:
    spec TemplateSpec:

TemplateSpec:
  base: v1beta1.TemplateSpec
  fields:
    template! Template:

Template:
  base: v1beta1.Template
  fields:
    spec! Spec:

Spec:
  base: v1beta1.Spec
  without:
    - apiServerFixedIP
    - apiServerFloatingIP
    - apiServerLoadBalancer
    - apiServerPort
    - disableAPIServerFloatingIP
    - disableExternalNetwork
    - disablePortSecurity
    - externalRouterIPs
    - networkMTU
    - subnets
  fields:
    identityRef! v1beta2-machine.Identity:
    managedSubnets [atomic]ManagedSubnet:
    managedNetwork ManagedNetwork: Settings for the network that the provider creates.
    managedRouter ManagedRouter: Settings for the router that the provider creates.
    subnets [atomic]v1beta2-machine.Subnet: Existing subnets for the nodes.
    primarySubnet v1beta2-machine.Subnet: Which of several subnets carries the load balancer's virtual IP and its members.
    enableExternalNetwork boolean: Set to false to keep the cluster off every external network.
    apiServer APIServer: How the API server is exposed.
    controlPlaneEndpoint Endpoint:
    managedSecurityGroups SecurityGroups:
    bastion Bastion:
  rules:
    remove bastion.floatingIP, which needs the external network that enableExternalNetwork turns off:
      "has(self.enableExternalNetwork) && !self.enableExternalNetwork ? !has(self.bastion) || !has(self.bastion.floatingIP) : true"
    set apiServer.enableFloatingIP to false, since without an external network there is no floating IP:
      "has(self.enableExternalNetwork) && !self.enableExternalNetwork ? has(self.apiServer) && has(self.apiServer.enableFloatingIP) && !self.apiServer.enableFloatingIP : true"

ManagedSubnet:
  base: v1beta1.ManagedSubnet
  fields:
    cidr! nonempty:
    dnsNameservers [atomic]string:
    allocationPools [atomic]AllocationPool:

AllocationPool:
  base: v1beta1.AllocationPool
  fields:
    start! nonempty:
    end! nonempty:

ManagedNetwork:
  fields:
    mtu int32: Largest packet that the network carries, in bytes.
    enablePortSecurity boolean: Set to false to turn port security off on the network.
  rules:
    give mtu or enablePortSecurity, or leave managedNetwork out: self == null || has(self.mtu) || has(self.enablePortSecurity)

ManagedRouter:
  fields:
    externalIPs [atomic]RouterIP: {minItems: 1, doc: Addresses to give its external gateway.}
  rules:
    give externalIPs, or leave managedRouter out: has(self.externalIPs)

RouterIP:
  base: v1beta1.RouterIP
  fields:
    subnet! v1beta2-machine.Subnet:

APIServer:
  fields:
    managedLoadBalancer LoadBalancer: Octavia load balancer to put in front of it.
    fixedIP string: Its internal address, or that of its load balancer.
    floatingIP string: Its floating IP. One is allocated if this is left out.
    enableFloatingIP boolean: Set to false to leave it without a floating IP.
    port integer: {minimum: 0, maximum: 65535, doc: Port on which it is reached.}

LoadBalancer:
  base: v1beta1.LoadBalancer
  fields:
    enabled boolean:
    subnets [atomic]v1beta2-machine.Subnet:
    additionalPorts [set]int32:
    monitor Monitor:

Monitor:
  base: v1beta1.Monitor
  fields:
    delay int32:
    timeout int32:
    maxRetries int32:
    maxRetriesDown int32:

Endpoint:
  base: v1beta1.Endpoint
  minProperties: 1
  fields:
    host nonempty:
    port int32: {minimum: 1, maximum: 65535}

SecurityGroups:
  base: v1beta1.SecurityGroups
  without: [allNodesSecurityGroupRules]
  fields:
    allowAllInClusterTraffic boolean:
    clusterNodesSecurityGroupRules [key=name]Rule: Extra rules for both the control plane and the workers.
    controlPlaneNodesSecurityGroupRules [key=name]Rule:
    workerNodesSecurityGroupRules [key=name]Rule:

Rule:
  base: v1beta1.Rule
  fields:
    name! nonempty:
    portRangeMin int32:
    portRangeMax int32:
    remoteManagedGroups [set]v1beta1.ManagedGroup:

Bastion:
  base: v1beta1.Bastion
  fields:
    spec v1beta2-machine.Machine:
