# OpenSearchCluster in the older group, opensearch.opster.io/v1, as changes to opensearch.org/v1.

OpenSearchCluster:
  base: cluster.OpenSearchCluster
  fields:
    spec Spec:

Spec:
  base: cluster.Spec
  fields:
    general General:
    bootstrap Bootstrap:
    dashboards Dashboards:
    security Security:

General:
  base: cluster.General
  without: [grpc]
  fields:
    additionalVolumes []Volume:
    monitoring Monitoring:

Monitoring:
  base: monitoring.Monitoring
  without: [relabelings, metricRelabelings]

Bootstrap:
  base: cluster.Bootstrap
  without: [storageClass]

Dashboards:
  base: cluster.Dashboards
  fields:
    additionalVolumes []Volume:

# This group's rule does not count persistentVolumeClaim as a source, although the field exists.
Volume:
  base: pod.Volume
  without: [hostPath]
  rules:
    give the volume one source, out of secret, configMap, projected, emptyDir, csi and nfs:
      (has(self.secret)?1:0)+(has(self.configMap)?1:0)+(has(self.emptyDir)?1:0)+(has(self.csi)?1:0)+(has(self.projected)?1:0)+(has(self.nfs)?1:0) == 1

Security:
  base: security.Security
  fields:
    config SecurityConfig:

SecurityConfig:
  base: security.Config
  fields:
    updateJob UpdateJob:

UpdateJob:
  base: pod.Scheduled
  without: [nodeSelector, affinity, tolerations]
