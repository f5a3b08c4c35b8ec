# A cluster without a topology. The tests convert these objects to v1beta1 too.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: lab}
spec:
  clusterNetwork:
    pods: {cidrBlocks: [172.20.0.0/16]}
    services: {cidrBlocks: [172.24.0.0/16]}
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: OpenStackCluster, name: lab}
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: lab}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata: {name: lab}
spec:
  replicas: 3
  version: v1.32.4
  rollout:
    strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0}}
    before: {certificatesExpiryDays: 30}
  machineTemplate:
    spec:
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: OpenStackMachineTemplate, name: small}
  kubeadmConfigSpec:
    clusterConfiguration:
      dns: {imageTag: v1.11.1}
      apiServer:
        extraArgs: [{name: audit-log-maxage, value: "7"}, {name: v, value: "2"}]
        extraVolumes: [{name: audit, hostPath: /var/log/audit, mountPath: /var/log/audit}]
      etcd: {local: {dataDir: /var/lib/etcd}}
    initConfiguration:
      nodeRegistration:
        kubeletExtraArgs: [{name: cloud-provider, value: external}]
    joinConfiguration:
      nodeRegistration:
        kubeletExtraArgs: [{name: cloud-provider, value: external}]
    files:
      - {path: /etc/motd, content: welcome}
      - {path: /etc/token, contentFrom: {secret: {name: token, key: token}}}
    preKubeadmCommands: [echo one, echo two]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: lab-workers}
spec:
  clusterName: lab
  replicas: 5
  rollout:
    strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}
  selector: {matchLabels: {group: workers}}
  template:
    metadata: {labels: {group: workers}}
    spec:
      clusterName: lab
      version: v1.32.4
      bootstrap:
        configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: workers}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: OpenStackMachineTemplate, name: small}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: workers}
spec:
  template:
    spec:
      files: [{path: /etc/motd, content: welcome}]
      preKubeadmCommands: [echo one]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackMachineTemplate
metadata: {name: small}
spec:
  template:
    spec:
      flavor: small
      image: {filter: {name: node-image}}
      sshKeyName: admin
      rootVolume: {sizeGiB: 40}
      tags: [lab]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata: {name: lab-workers}
spec:
  clusterName: lab
  selector: {matchLabels: {cluster.x-k8s.io/cluster-name: lab}}
