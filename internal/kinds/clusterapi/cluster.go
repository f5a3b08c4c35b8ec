package clusterapi

import (
	"net/netip"
	"strconv"

	"github.com/Masterminds/semver/v3"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func (v *verdict) cluster(cluster *clusterv1.Cluster) {
	spec, path := &cluster.Spec, manifest.Keys("spec")
	v.labelName(cluster.Name)
	if !spec.ControlPlaneRef.IsDefined() && !spec.InfrastructureRef.IsDefined() && !spec.Topology.IsDefined() {
		v.refuse(finding.WebhookReference, path, "must have controlPlaneRef, infrastructureRef or topology", "")
	}
	for _, network := range []string{"pods", "services"} {
		for block, value := range tree.Match(v.object.Data, "spec.clusterNetwork."+network+".cidrBlocks[]") {
			if _, err := netip.ParsePrefix(tree.Text(value)); err != nil {
				v.refuse(finding.WebhookClusterNetwork, block, "must be a network in CIDR notation, such as 10.0.0.0/16", "")
			}
		}
	}
	if !spec.Topology.IsDefined() {
		return
	}
	v.topology(&spec.Topology)
	if text, given := cluster.Annotations[clusterv1.ClusterTopologyUpgradeConcurrencyAnnotation]; given {
		if count, err := strconv.Atoi(text); err != nil || count < 1 {
			annotation := manifest.Keys("metadata", "annotations", clusterv1.ClusterTopologyUpgradeConcurrencyAnnotation)
			v.refuse(finding.WebhookTopology, annotation, "must be a whole number of at least 1", "")
		}
	}
}

// topology judges what can be judged without the ClusterClass.
func (v *verdict) topology(topology *clusterv1.Topology) {
	path := manifest.Keys("spec", "topology")
	v.require(at(path, "classRef.name"), topology.ClassRef.Name)
	v.version(path.Key("version"), topology.Version)
	unique(v, finding.WebhookTopology, path.Key("variables"), "name", topology.Variables, variableName)

	plane, planePath := &topology.ControlPlane, path.Key("controlPlane")
	v.metadata(planePath.Key("metadata"), plane.Metadata)
	v.taints(planePath, plane.Taints)
	v.healthLimits(planePath.Key("healthCheck"), plane.HealthCheck.Checks.NodeStartupTimeoutSeconds,
		plane.HealthCheck.Remediation.TriggerIf.UnhealthyLessThanOrEqualTo)

	listPath := at(path, "workers.machineDeployments")
	unique(v, finding.WebhookTopology, listPath, "name", topology.Workers.MachineDeployments,
		func(workers clusterv1.MachineDeploymentTopology) string { return workers.Name })
	for i, workers := range topology.Workers.MachineDeployments {
		v.workerTopology(listPath.Index(i), &workers)
	}

	listPath = at(path, "workers.machinePools")
	unique(v, finding.WebhookTopology, listPath, "name", topology.Workers.MachinePools,
		func(pool clusterv1.MachinePoolTopology) string { return pool.Name })
	for i, pool := range topology.Workers.MachinePools {
		v.require(listPath.Index(i).Key("class"), pool.Class)
		v.metadata(listPath.Index(i).Key("metadata"), pool.Metadata)
		v.taints(listPath.Index(i), pool.Taints)
	}
}

func (v *verdict) workerTopology(path manifest.Path, workers *clusterv1.MachineDeploymentTopology) {
	v.require(path.Key("class"), workers.Class)
	v.metadata(path.Key("metadata"), workers.Metadata)
	v.taints(path, workers.Taints)
	rolling, remediation := workers.Rollout.Strategy.RollingUpdate, workers.HealthCheck.Remediation
	v.rollingUpdate(path, rolling.MaxSurge, rolling.MaxUnavailable)
	v.healthLimits(path.Key("healthCheck"), workers.HealthCheck.Checks.NodeStartupTimeoutSeconds,
		remediation.TriggerIf.UnhealthyLessThanOrEqualTo)
	v.countOrPercentage(finding.WebhookRollout, at(path, "healthCheck.remediation.maxInFlight"), remediation.MaxInFlight)
	if workers.Replicas != nil && mentionsAutoscaler(workers.Metadata.Annotations) {
		v.refuse(finding.WebhookReplicas, path.Key("replicas"),
			"cannot be set beside the autoscaler's annotations", "remove either")
	}
}

func mentionsAutoscaler(annotations map[string]string) bool {
	_, hasLow := annotations[clusterv1.AutoscalerMinSizeAnnotation]
	_, hasHigh := annotations[clusterv1.AutoscalerMaxSizeAnnotation]
	return hasLow || hasHigh
}

func variableName(variable clusterv1.ClusterVariable) string { return variable.Name }

func (v *verdict) clusterUpdate(before manifest.Object) {
	old, cluster := asCluster(before), asCluster(v.object)
	if old == nil || cluster == nil {
		return
	}
	const hint = "undo the change, or make it in a new cluster"
	if old.Spec.InfrastructureRef.IsDefined() && !cluster.Spec.InfrastructureRef.IsDefined() {
		v.immutable(before, manifest.Keys("spec", "infrastructureRef"), hint)
	}
	if old.Spec.ControlPlaneRef.IsDefined() && !cluster.Spec.ControlPlaneRef.IsDefined() {
		v.immutable(before, manifest.Keys("spec", "controlPlaneRef"), hint)
	}
	had, has := old.Spec.Topology.IsDefined(), cluster.Spec.Topology.IsDefined()
	_, forced := cluster.Annotations[clusterv1.ClusterTopologyUnsafeUpdateClassNameAnnotation]
	if had && !has || has && !had && !forced {
		v.immutable(before, manifest.Keys("spec", "topology"), hint)
	}
	if from, to := checkedVersions(old, cluster); from != nil && patchOf(to).LessThan(patchOf(from)) {
		v.refuse(finding.WebhookVersion, tree.Path("spec.topology.version"), "cannot go back to an older version", hint)
	}
}

// checkedVersions returns a topology's old and new version, or nils if the webhook would not compare them.
func checkedVersions(old, cluster *clusterv1.Cluster) (from, to *semver.Version) {
	from, to = parseVersion(old.Spec.Topology.Version), parseVersion(cluster.Spec.Topology.Version)
	if _, forced := cluster.Annotations[clusterv1.ClusterTopologyUnsafeUpdateVersionAnnotation]; forced || to == nil {
		return nil, nil
	}
	return from, to
}
