# A site that is an Application's second source, so it does not include the base.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - tenant-flavor.yaml
