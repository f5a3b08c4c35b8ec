package clusterapi

import (
	"slices"

	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func (v *verdict) controlPlaneUpdate(before manifest.Object, old, root tree.Node) {
	v.minorStep(old.Text("spec.version"), root.At("spec.version"))
	from, to := parseVersion(old.Text("spec.version")), parseVersion(root.Text("spec.version"))
	if from != nil && to != nil && to.Major() == from.Major() && to.Minor() < from.Minor() {
		v.faults = append(v.faults, finding.Finding{
			Code: finding.VersionSkew, Path: root.At("spec.version").Path, Refusal: finding.Never,
			Message: "goes back to an older minor version, which kubeadm and Kubernetes do not support",
			Hint:    "do so only to undo an upgrade that no machine has completed",
		})
	}
	v.kubeadmUpdate(before, old.At("spec.kubeadmConfigSpec"), root.At("spec.kubeadmConfigSpec"))
	v.coreDNSUpdate(old.At("spec.kubeadmConfigSpec"), root.At("spec.kubeadmConfigSpec"), root)
}

// kubeadmUpdate checks a change to the kubeadm config of a running control plane.
func (v *verdict) kubeadmUpdate(before manifest.Object, old, config tree.Node) {
	const keepOne = "keep at least one field in it"
	if !tree.Blank(old.Value) && tree.Blank(config.Value) {
		v.refuse(finding.ImmutableField, config, "cannot be emptied once the object exists", keepOne)
		return
	}
	// The webhook lists the fields that may change within these blocks, but not the blocks themselves.
	for _, block := range []string{"clusterConfiguration", "initConfiguration", "joinConfiguration"} {
		if old.Has(block) && !config.Has(block) {
			v.refuse(finding.ImmutableField, config.At(block), "cannot be removed or emptied once the object exists", keepOne)
		}
	}
	oldCluster, cluster := old.At("clusterConfiguration"), config.At("clusterConfiguration")
	for _, key := range []string{"controlPlaneEndpoint", "certificatesDir", "caCertificateValidityPeriodDays"} {
		if oldCluster.Get(key) != cluster.Get(key) {
			v.immutable(before, cluster.Path.Key(key), inNewCluster)
		}
	}
	if oldCluster.Has("etcd.external") != cluster.Has("etcd.external") {
		v.immutable(before, cluster.At("etcd.external").Path, inNewCluster)
	}
}

// coreDNSUpdate refuses a downgrade, which no release of the webhook migrates. Which upgrades it can migrate depends
// on its release. The control plane has the annotations of all the blocks.
func (v *verdict) coreDNSUpdate(old, config tree.Node, blocks ...tree.Node) {
	const tag, skip = "clusterConfiguration.dns.imageTag", controlplanev1.SkipCoreDNSAnnotation
	isSkipped := slices.ContainsFunc(blocks, func(block tree.Node) bool { return annotation(block, skip).Value != nil })
	from, to := tagVersion(old.Text(tag)), tagVersion(config.Text(tag))
	if from != nil && to != nil && isOlder(to, from) && !isSkipped {
		const hint = "undo the change, or manage CoreDNS yourself and add the annotation " + skip
		v.refuse(finding.WebhookVersion, config.At(tag), "cannot go back to an older CoreDNS", hint)
	}
}

func (v *verdict) controlPlaneTemplateUpdate(before manifest.Object, old, root tree.Node) {
	const spec, config, strategy = "spec.template.spec", ".kubeadmConfigSpec", ".rollout.strategy"
	for _, side := range []tree.Node{old, root} {
		put(tree.Map(side.Value), spec+config, withKubeadmDefaults(side.At(spec+config)))
	}
	// Earlier releases filled in this strategy, so it may be left out again.
	if !root.Has(spec+strategy) && old.Get(spec+strategy+".rollingUpdate.maxSurge") == int64(1) {
		put(tree.Map(root.Value), spec+strategy, old.Get(spec+strategy))
	}
	const hint = "give the changed template a new name, and point its ClusterClass at that name"
	for _, difference := range manifest.Differences(tree.Path(spec), old.Get(spec), root.Get(spec)) {
		// A block that comes or goes may have no counterpart in v1beta1, so the fault is at a field within it.
		field := tree.Node{Path: difference.Path, Value: difference.To}
		if field.Value == nil {
			field.Value = difference.From
		}
		for len(tree.Map(field.Value)) == 1 {
			field = field.Fields()[0]
		}
		v.immutable(before, outsideArguments(field.Path), hint)
	}
	v.faults = slices.CompactFunc(v.faults, func(a, b finding.Finding) bool { return slices.Equal(a.Path, b.Path) })
}

// outsideArguments cuts a path that leads into a list of arguments, since v1beta1 has a map there.
func outsideArguments(path manifest.Path) manifest.Path {
	for i, step := range path {
		if step.Key == "extraArgs" || step.Key == "kubeletExtraArgs" {
			return path[:i+1]
		}
	}
	return path
}
