# A cluster that is built from a ClusterClass.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: lab
  annotations: {topology.cluster.x-k8s.io/upgrade-concurrency: "1"}
spec:
  topology:
    classRef: {name: standard}
    version: v1.32.4
    controlPlane: {replicas: 3}
    variables:
      - {name: flavor, value: small}
      - {name: disk, value: {size: 40}}
      - {name: audit, value: false}
      - {name: unused, value: anything}
    workers:
      machineDeployments:
        - name: md-0
          class: worker
          replicas: 5
        - name: md-1
          class: worker
          replicas: 2
          variables:
            overrides: [{name: flavor, value: large}]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {name: standard}
spec:
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: OpenStackClusterTemplate, name: network}
  controlPlane:
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: plane}
    machineInfrastructure:
      templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: OpenStackMachineTemplate, name: server}
  workers:
    machineDeployments:
      - class: worker
        bootstrap:
          templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: workers}
        infrastructure:
          templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: OpenStackMachineTemplate, name: server}
  variables:
    - name: flavor
      required: true
      schema: {openAPIV3Schema: {type: string, maxLength: 8}}
    - name: disk
      required: false
      schema:
        openAPIV3Schema:
          type: object
          default: {size: 40}
          properties:
            size: {type: integer, minimum: 2}
            type: {type: string, default: ssd}
    - name: audit
      required: false
      schema: {openAPIV3Schema: {type: boolean}}
    - name: unused
      required: false
      schema:
        openAPIV3Schema:
          type: string
          x-kubernetes-validations: [{rule: "self != 'x'"}]
  patches:
    - name: flavor
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
            kind: OpenStackMachineTemplate
            matchResources: {machineDeploymentClass: {names: ["work*"]}}
          jsonPatches:
            - {op: replace, path: /spec/template/spec/flavor, valueFrom: {variable: flavor}}
    - name: disk
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
            kind: OpenStackMachineTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - op: add
              path: /spec/template/spec/rootVolume
              valueFrom:
                template: |
                  sizeGiB: {{ .disk.size }}
                  type: {{ .disk.type }}-{{ .builtin.controlPlane.replicas }}
    - name: audit
      enabledIf: "{{ .audit }}"
      definitions:
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: KubeadmControlPlaneTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/kubeadmConfigSpec/preKubeadmCommands/-, value: start-audit}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata: {name: plane}
spec:
  template:
    spec:
      rollout:
        strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}
      kubeadmConfigSpec:
        preKubeadmCommands: [echo one]
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: workers}
spec:
  template:
    spec:
      preKubeadmCommands: [echo one]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackClusterTemplate
metadata: {name: network}
spec:
  template:
    spec:
      identityRef: {name: cloud, cloudName: openstack}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackMachineTemplate
metadata: {name: server}
spec:
  template:
    spec:
      flavor: small
      image: {filter: {name: node-image}}
