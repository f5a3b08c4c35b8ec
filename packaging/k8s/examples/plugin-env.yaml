# A chart whose values.yaml is a ytt template. Each env entry is a data value.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: demo
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: clusters
  source:
    repoURL: https://github.com/argocdcmp/argocd-cmp.git
    targetRevision: main
    path: testdata/examples/cluster-chart
    plugin:
      name: cmp-ytt
      env:
        - {name: region, value: $ARGOCD_APP_NAME-east}
        - {name: zones, value: "2"}
        - {name: admin_cidrs, value: "192.0.2.0/24,198.51.100.0/24"}
