# List this directory under components, beside Argo CD's manifests, and name your image under images.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: repo-server-patch.yaml
