apiVersion: v1
kind: ConfigMap
metadata:
  name: dns
data:
  zone: {{ .Values.zone }}
  upstream: {{ .Values.upstream }}
