{{- define "labels" -}}
labels:
  helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
{{- end }}

{{- /* A machine template cannot change, so its name follows its content. Takes the context, a group and a flavor. */}}
{{- define "machineTemplateName" -}}
{{- $top := index . 0 -}}
{{ $top.Release.Name }}-{{ index . 1 }}-{{ print (index . 2) $top.Values.image | sha256sum | trunc 5 }}
{{- end }}

{{- define "machineTemplate" -}}
{{- $top := index . 0 -}}
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackMachineTemplate
metadata:
  name: {{ include "machineTemplateName" . }}
  {{- include "labels" $top | nindent 2 }}
spec:
  template:
    spec:
      flavor: {{ index . 2 }}
      image:
        filter:
          name: {{ $top.Values.image }}
{{- end }}
