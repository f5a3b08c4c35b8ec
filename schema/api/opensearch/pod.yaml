# Groups of fields that the cluster's pods have in common.

Image:
  fields:
    version string: Version to run, which picks the default image's tag.
    image string: Full image reference, in place of the default.
    imagePullPolicy string: When to pull it. One of Always, IfNotPresent and Never.
    imagePullSecrets []k8s.LocalObjectReference: Secrets with registry credentials.

Sized:
  fields:
    resources k8s.ResourceRequirements: CPU and memory requests and limits.

Scheduled:
  base: Sized
  fields:
    labels map[string]string: Labels for the pods.
    priorityClassName string: PriorityClass of the pods.
    nodeSelector map[string]string: Labels that a host must have.
    affinity k8s.Affinity: Which hosts and neighbours the pods seek or avoid.
    tolerations []k8s.Toleration: Taints that the pods put up with.

Spread:
  fields:
    topologySpreadConstraints []k8s.TopologySpreadConstraint: How evenly the pods lie across zones or hosts.

Workload:
  base: Scheduled
  fields:
    annotations map[string]string: Annotations for the pods.
    env []k8s.EnvVar: Environment variables for the main container.

Node:
  base: Workload
  fields:
    jvm string: Options for the JVM, such as its heap size.
    diskSize quantity: Size of each data volume, such as 30Gi.
    initContainers any: A list of containers to run before OpenSearch starts.

Hosts:
  fields:
    hostAliases []k8s.HostAlias: Entries for the pods' /etc/hosts.

Runtime:
  base: Hosts
  fields:
    podSecurityContext k8s.PodSecurityContext: Users, groups and confinement of the whole pod.
    securityContext k8s.SecurityContext: Privileges of the main container.
    additionalVolumes []Volume: More volumes to mount in the main container.

Plugins:
  fields:
    pluginsList []string: Plugins to install at start-up, by name or URL.

Keystore:
  fields:
    keystore []KeystoreSource: Secrets to load into the OpenSearch keystore.

KeystoreSource:
  fields:
    secret k8s.LocalObjectReference: The Secret to load.
    keyMappings map[string]string: Maps a key of the Secret to its name in the keystore.

Volume:
  fields:
    name! string: Identifies the volume within the pod.
    path! string: Where to mount it.
    subPath string: Part of the volume to mount, if not all of it.
    restartPods boolean: Restarts the pods when the volume's content changes.
    secret k8s.SecretVolumeSource: Takes the files from a Secret.
    configMap k8s.ConfigMapVolumeSource: Takes the files from a ConfigMap.
    projected k8s.ProjectedVolumeSource: Gathers the files from several sources.
    emptyDir k8s.EmptyDirVolumeSource: Starts as an empty directory.
    persistentVolumeClaim k8s.PersistentVolumeClaimVolumeSource: Mounts an existing claim.
    csi k8s.CSIVolumeSource: Has a CSI driver supply the volume.
    nfs k8s.NFSVolumeSource: Mounts an NFS export.
    hostPath k8s.HostPathVolumeSource: Mounts a path of the host.
  rules:
    give the volume one source, out of secret, configMap, projected, emptyDir, persistentVolumeClaim, csi, nfs and hostPath:
      (has(self.secret)?1:0)+(has(self.configMap)?1:0)+(has(self.emptyDir)?1:0)+(has(self.csi)?1:0)+(has(self.persistentVolumeClaim)?1:0)+(has(self.projected)?1:0)+(has(self.nfs)?1:0)+(has(self.hostPath)?1:0) == 1
