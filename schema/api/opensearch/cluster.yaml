# OpenSearchCluster in opensearch.org/v1.

OpenSearchCluster:
  base: resource
  doc: An OpenSearch cluster, and optionally Dashboards, run by the OpenSearch operator.
  fields:
    spec Spec: The cluster to run.
    status Status: The cluster as the operator last saw it.

Spec:
  fields:
    general General: Settings that hold for every node.
    nodePools! []NodePool: Groups of like nodes. Each becomes a StatefulSet.
    bootstrap Bootstrap: The short-lived pod that helps a new cluster elect its first manager.
    dashboards Dashboards: The OpenSearch Dashboards deployment.
    security security.Security: Certificates, and the security plugin's configuration.
    confMgmt Management: Which chores the operator takes on.
    initHelper InitHelper: The init containers that prepare volumes and kernel settings.

General:
  base: [pod.Image, pod.Runtime, pod.Plugins, pod.Keystore]
  fields:
    serviceName! string: Name of the Service in front of the nodes.
    httpPort int32: {default: 9200, doc: Port of the REST API.}
    grpc GRPC: The gRPC API.
    vendor string: {enum: [Opensearch, Op, OP, os, opensearch], doc: The distribution to run. Every value means OpenSearch.}
    defaultRepo string: Registry and path from which the default images are pulled.
    command string: Starts OpenSearch in place of the image's entry point.
    opensearchHome string: Where OpenSearch is installed in the image.
    additionalConfig map[string]string: Entries for every node's opensearch.yml.
    annotations map[string]string: Annotations for the cluster's Service.
    serviceAccount string: ServiceAccount that the nodes run as.
    hostNetwork boolean: Runs the pods in their hosts' network namespace.
    setVMMaxMapCount boolean: {default: true, doc: Raises vm.max_map_count on each host from a privileged init container.}
    drainDataNodes boolean: Moves shards off a data node before it restarts.
    operatorClusterURL string: Address by which the operator reaches the cluster, if not the Service's.
    snapshotRepositories []SnapshotRepository: Places to register for snapshots.
    monitoring monitoring.Monitoring: Metrics for Prometheus.

GRPC:
  fields:
    enable boolean: Whether to serve gRPC.
    port string: Port to listen on, or a range such as 9400-9500.
    host []string: Addresses both to listen on and to advertise.
    bindHost []string: Addresses to listen on.
    publishHost []string: Addresses to advertise.
    publishPort int32: Port to advertise.
    maxMsgSize string: Largest message accepted, such as 10mb.
    maxConcurrentConnectionCalls int32: Most calls in flight on one connection.
    maxConnectionAge string: Age at which a connection is closed.
    maxConnectionIdle string: Idle time after which a connection is closed.
    keepaliveTimeout string: How long to wait for the answer to a keepalive ping.
    nettyWorkerCount int32: Threads that do network I/O.
    nettyExecutorCount int32: Threads that run calls.

SnapshotRepository:
  fields:
    name! string: What the snapshot API calls the repository.
    type! string: Kind of storage, such as s3 or fs.
    settings map[string]string: Options for that kind of storage.

NodePool:
  base: [pod.Node, pod.Spread]
  fields:
    component! string: Name of the pool, which becomes part of its StatefulSet's name.
    replicas! int32: How many nodes the pool has.
    roles! []string: What its nodes do, such as cluster_manager, data or ingest.
    additionalConfig map[string]string: Entries for this pool's opensearch.yml.
    persistence Persistence: Where the nodes keep their data. Without it each gets a claim of the default class.
    pdb DisruptionBudget: Limits voluntary evictions from the pool.
    probes Probes: Tunes the kubelet's health checks.
    sidecarContainers any: A list of containers to run beside OpenSearch.

Persistence:
  fields:
    pvc Claim: A PersistentVolumeClaim for each node.
    emptyDir k8s.EmptyDirVolumeSource: A directory that goes when the pod does.
    hostPath k8s.HostPathVolumeSource: A directory on the pod's host.

Claim:
  fields:
    storageClass string: StorageClass to ask for.
    accessModes []string: Access modes to ask for, such as ReadWriteOnce.
    labels map[string]string: Labels for each claim.
    annotations map[string]string: Annotations for each claim.

DisruptionBudget:
  fields:
    enable boolean: Whether to create a PodDisruptionBudget.
    minAvailable intOrString: Number or percentage of pods that must stay up.
    maxUnavailable intOrString: Number or percentage of pods that may be down.

Probes:
  fields:
    startup CommandProbe: The check that holds the others back until a node has started.
    readiness CommandProbe: The check that admits a node to the Service.
    liveness Probe: The check that restarts a stuck node.

Probe:
  fields:
    initialDelaySeconds int32: Wait before the first check.
    periodSeconds int32: Time from one check to the next.
    timeoutSeconds int32: Time that a check may take.
    successThreshold int32: Passes in a row that count as healthy.
    failureThreshold int32: Failures in a row that count as unhealthy.

CommandProbe:
  base: Probe
  fields:
    command []string: Program and arguments to run as the check.

Bootstrap:
  base: [pod.Node, pod.Hosts, pod.Plugins, pod.Keystore]
  fields:
    storageClass string: StorageClass of the pod's data volume.

Dashboards:
  base: [pod.Image, pod.Runtime, pod.Plugins, pod.Workload, pod.Spread]
  fields:
    enable boolean: Whether to deploy Dashboards.
    replicas int32: {default: 1, doc: How many pods to run.}
    basePath string: URL prefix under which a proxy serves Dashboards.
    additionalConfig map[string]string: Entries for opensearch_dashboards.yml.
    opensearchDashboardsHome string: Where Dashboards is installed in the image.
    opensearchCredentialsSecret k8s.LocalObjectReference: Secret with the username and password that Dashboards signs in with.
    service Service: The Service in front of Dashboards.
    tls security.DashboardsTLS: HTTPS for browsers.

Service:
  fields:
    type string: {enum: [ClusterIP, NodePort, LoadBalancer], default: ClusterIP, doc: How far the Service is exposed.}
    labels map[string]string: Labels for the Service.
    loadBalancerSourceRanges []string: Source ranges that may connect, for type LoadBalancer.

Management:
  fields:
    smartScaler! boolean: {default: true, doc: Moves shards off a node before a scale-down removes it.}
    autoScaler boolean: Switch for automatic scaling.
    VerUpdate boolean: Switch for automatic version updates.

InitHelper:
  base: [pod.Image, pod.Sized]

Status:
  fields:
    phase string: The stage that the operator has reached.
    health string: The colour that the cluster health API reports.
    version string: The OpenSearch version now running.
    availableNodes int32: How many nodes are ready.
    initialized boolean: True once the cluster has formed.
    adminsecretcreated boolean: True once the operator has made the admin credentials Secret.
    contextsecretcreated boolean: True once the operator has made the security configuration Secret.
    componentsStatus! []ComponentStatus: Work in progress, such as scaling or an upgrade.

ComponentStatus:
  fields:
    component string: The part of the operator that is at work.
    description string: What it is working on, such as a node pool.
    status string: How far it has come.
    conditions []string: Notes on what it is waiting for.
