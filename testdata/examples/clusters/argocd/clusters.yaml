# One Application for each file in sites/.
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: clusters
  namespace: argocd
spec:
  goTemplate: true
  generators:
    - git:
        repoURL: https://git.example.com/cloud/clusters.git
        revision: main
        files:
          - path: sites/*.yaml
  template:
    metadata:
      name: '{{ trimSuffix ".yaml" .path.filename }}'
    spec:
      project: default
      destination:
        server: https://kubernetes.default.svc
        namespace: clusters
      source:
        repoURL: https://git.example.com/cloud/clusters.git
        targetRevision: main
        path: chart
        helm:
          valueFiles: ["/sites/{{ .path.filename }}"]
      syncPolicy:
        automated:
          prune: true
