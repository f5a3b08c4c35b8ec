# Objects for the rules that hold only with Ignition, an external etcd or the autoscaler.
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfig
metadata: {name: flatcar}
spec:
  format: ignition
  ignition: {containerLinuxConfig: {additionalConfig: "{}"}}
  users: [{name: admin, passwdFrom: {secret: {name: admin, key: password}}}]
  joinConfiguration:
    discovery:
      file: {kubeConfigPath: /etc/discovery, kubeConfig: {user: {exec: {command: sign-in}}}}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata: {name: external}
spec:
  replicas: 2
  version: v1.32.4
  machineTemplate:
    spec:
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: OpenStackMachineTemplate, name: small}
  kubeadmConfigSpec:
    clusterConfiguration:
      certificateValidityPeriodDays: 29
      etcd:
        external: {endpoints: ["https://etcd.example:2379"], caFile: /ca, certFile: /cert, keyFile: /key}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  name: autoscaled
  annotations:
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: "1"
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "9"
    machineset.cluster.x-k8s.io/skip-preflight-checks: All
spec:
  clusterName: lab
  selector: {}
  template:
    spec:
      clusterName: lab
      bootstrap: {dataSecretName: data}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: OpenStackMachineTemplate, name: small}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: pool}
spec:
  clusterName: lab
  template:
    spec:
      clusterName: lab
      version: v1.32.4
      bootstrap: {dataSecretName: data}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: OtherMachinePool, name: pool}
