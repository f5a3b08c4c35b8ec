apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: sites
spec:
  generators:
    - git:
        repoURL: https://git.example.com/org/fleet.git
        revision: HEAD
        files:
          - path: sites/*/values.yaml
  template:
    metadata:
      name: "dns-{{path.basename}}"
    spec:
      project: default
      destination: {name: "{{path.basename}}", namespace: dns}
      source:
        repoURL: https://git.example.com/org/fleet.git
        path: charts/dns
        helm:
          valueFiles: ["/{{path}}/values.yaml"]
