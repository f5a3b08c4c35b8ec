{{- range $name, $group := .Values.groups }}
{{- $machines := list $ $name $group.flavor }}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata:
  name: {{ $.Release.Name }}-{{ $name }}
  {{- include "labels" $ | nindent 2 }}
spec:
  clusterName: {{ $.Release.Name }}
  replicas: {{ $group.count }}
  selector: {}
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  template:
    spec:
      clusterName: {{ $.Release.Name }}
      version: {{ $.Values.version }}
      bootstrap:
        configRef:
          apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
          kind: KubeadmConfigTemplate
          name: {{ $.Release.Name }}-workers
      infrastructureRef:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: OpenStackMachineTemplate
        name: {{ include "machineTemplateName" $machines }}
---
{{ include "machineTemplate" $machines }}
{{- end }}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfigTemplate
metadata:
  name: {{ .Release.Name }}-workers
  {{- include "labels" . | nindent 2 }}
spec:
  template:
    spec:
      preKubeadmCommands: [swapoff --all]
