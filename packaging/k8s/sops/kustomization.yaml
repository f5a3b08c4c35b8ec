# Gives the sidecar an age key for files that SOPS encrypted. List it under components, after the directory above.
# Every app of the sidecar can use the key: read docs/private.md first.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: key-patch.yaml
