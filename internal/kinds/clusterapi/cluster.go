package clusterapi

import (
	"net/netip"
	"strconv"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func (v *verdict) cluster(root tree.Node) {
	spec := root.At("spec")
	v.labelName(root.At("metadata.name"))
	if spec.Each("controlPlaneRef infrastructureRef topology") == nil {
		v.refuse(finding.WebhookReference, spec, "must have controlPlaneRef, infrastructureRef or topology", "")
	}
	for _, block := range spec.Each(kinds.Under("clusterNetwork", "pods.cidrBlocks[] services.cidrBlocks[]")) {
		if _, err := netip.ParsePrefix(tree.Text(block.Value)); err != nil {
			v.refuse(finding.WebhookClusterNetwork, block, "must be a network in CIDR notation, such as 10.0.0.0/16", "")
		}
	}
	if !spec.Has("topology") {
		return
	}
	v.topology(spec.At("topology"))
	if concurrency := annotation(root, clusterv1.ClusterTopologyUpgradeConcurrencyAnnotation); concurrency.Value != nil {
		if count, err := strconv.Atoi(tree.Text(concurrency.Value)); err != nil || count < 1 {
			v.refuse(finding.WebhookTopology, concurrency, "must be a whole number of at least 1", "")
		}
	}
}

// topology checks what can be checked without the ClusterClass.
func (v *verdict) topology(topology tree.Node) {
	v.require(topology.At("classRef.name"))
	v.version(topology.At("version"))
	v.unique(finding.WebhookTopology, topology.Each("variables[]"), "name")
	for _, group := range topology.Each(groupBlocks) {
		v.groupBlock(group)
	}
	for _, part := range workerParts() {
		v.unique(finding.WebhookTopology, workers(topology, part), "name")
		for _, group := range workers(topology, part) {
			v.require(group.At("class"))
			if part == deploymentPart && group.Has("replicas") && mentionsAutoscaler(group) {
				v.refuse(finding.WebhookReplicas, group.At("replicas"),
					"cannot be set beside the autoscaler's annotations", "remove either")
			}
		}
	}
}

func mentionsAutoscaler(group tree.Node) bool {
	return annotation(group, clusterv1.AutoscalerMinSizeAnnotation).Value != nil ||
		annotation(group, clusterv1.AutoscalerMaxSizeAnnotation).Value != nil
}

func (v *verdict) clusterUpdate(before manifest.Object, old, root tree.Node) {
	for _, field := range []string{"spec.infrastructureRef", "spec.controlPlaneRef", "spec.topology"} {
		if old.Has(field) && !root.Has(field) {
			v.immutable(before, tree.Path(field), inNewCluster)
		}
	}
	isForced := annotation(root, clusterv1.ClusterTopologyUnsafeUpdateClassNameAnnotation).Value != nil
	if root.Has("spec.topology") && !old.Has("spec.topology") && !isForced {
		v.immutable(before, tree.Path("spec.topology"), inNewCluster)
	}
	const version = "spec.topology.version"
	from, to := parseVersion(old.Text(version)), parseVersion(root.Text(version))
	if from != nil && to != nil && isOlder(to, from) && !forcesVersion(root) {
		v.refuse(finding.WebhookVersion, root.At(version), "cannot go back to an older version", inNewCluster)
	}
}

// forcesVersion tells whether a Cluster keeps the webhook from comparing its topology's old and new version.
func forcesVersion(root tree.Node) bool {
	return annotation(root, clusterv1.ClusterTopologyUnsafeUpdateVersionAnnotation).Value != nil
}
