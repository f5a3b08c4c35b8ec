apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: root
spec:
  project: default
  destination: {name: in-cluster, namespace: argocd}
  source:
    repoURL: https://git.example.com/org/fleet.git
    path: argocd
