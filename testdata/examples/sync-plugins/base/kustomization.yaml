apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - credentials-check.yaml
  - router-flavors.yaml
