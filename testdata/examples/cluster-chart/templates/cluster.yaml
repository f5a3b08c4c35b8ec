apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackCluster
metadata:
  name: {{ .Release.Name }}
  namespace: {{ .Release.Namespace }}
spec:
  identityRef:
    name: {{ .Values.identity.secret | quote }}
    cloudName: {{ .Values.identity.cloud | quote }}
  {{- if .Values.network.id }}
  network:
    id: {{ .Values.network.id | quote }}
  {{- else }}
  managedSubnets:
    - cidr: {{ .Values.network.nodeCIDR | quote }}
      dnsNameservers: {{ toJson .Values.network.dns }}
  {{- end }}
  apiServerLoadBalancer:
    enabled: true
    provider: {{ .Values.apiServer.provider | quote }}
    allowedCIDRs: {{ toJson .Values.apiServer.allowedCIDRs }}
  {{- with .Values.apiServer.floatingIP }}
  apiServerFloatingIP: {{ quote . }}
  {{- end }}
  controlPlaneAvailabilityZones: {{ toJson .Values.failureDomains }}
