apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: legacy
spec:
  project: default
  destination: {name: in-cluster, namespace: legacy}
  source:
    repoURL: https://git.example.com/org/fleet.git
    path: legacy
    plugin: {name: tanka}
