{{- $machines := list . "control-plane" .Values.controlPlane.flavor }}
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlane
metadata:
  name: {{ .Release.Name }}
  {{- include "labels" . | nindent 2 }}
spec:
  replicas: {{ .Values.controlPlane.count }}
  version: {{ .Values.version }}
  kubeadmConfigSpec: {}
  machineTemplate:
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: OpenStackMachineTemplate
      name: {{ include "machineTemplateName" $machines }}
---
{{ include "machineTemplate" $machines }}
