apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
  - firewall-flavor.yaml
patches:
  - target: {kind: NeutronRouterFlavor, name: fabric}
    patch: |
      - op: replace
        path: /spec/service_profiles/0/meta_info/vni_alloc
        value: "on"
