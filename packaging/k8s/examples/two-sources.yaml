# Shared sync-plugin resources, then a site's own. Where both have an object of one name, the site's wins.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: edge-sync-plugins
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: openstack
  sources:
    - repoURL: https://github.com/argocdcmp/argocd-cmp.git
      targetRevision: main
      path: testdata/examples/sync-plugins/base
      plugin: {name: cmp-ytt}
    - repoURL: https://github.com/argocdcmp/argocd-cmp.git
      targetRevision: main
      path: testdata/examples/sync-plugins/sites/edge
      plugin: {name: cmp-ytt}
