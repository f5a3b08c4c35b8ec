package clusterapi

import (
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func (v *verdict) controlPlaneUpdate(before manifest.Object) {
	old, plane := asControlPlane(before), asControlPlane(v.object)
	if old == nil || plane == nil {
		return
	}
	if from, to := parseVersion(old.Spec.Version), parseVersion(plane.Spec.Version); from != nil && to != nil {
		v.minorStep(manifest.Keys("spec", "version"), from, to)
	}
	const hint = "undo the change, or make it in a new cluster"
	path := manifest.Keys("spec", "kubeadmConfigSpec")
	oldConfig, config := plain(old.Spec.KubeadmConfigSpec), plain(plane.Spec.KubeadmConfigSpec)
	if !tree.Blank(oldConfig) && tree.Blank(config) {
		v.refuse(finding.ImmutableField, path, "cannot be emptied once the object exists", "keep at least one field in it")
		return
	}
	// The webhook lists the fields that may change within these blocks, but not the blocks themselves.
	for _, block := range []string{"clusterConfiguration", "initConfiguration", "joinConfiguration"} {
		if tree.Get(oldConfig, block) != nil && tree.Get(config, block) == nil {
			const message = "cannot be removed or emptied once the object exists"
			v.refuse(finding.ImmutableField, path.Key(block), message, "keep at least one field in it")
		}
	}
	path = path.Key("clusterConfiguration")
	for _, key := range []string{"controlPlaneEndpoint", "certificatesDir", "caCertificateValidityPeriodDays"} {
		if tree.Get(oldConfig, "clusterConfiguration", key) != tree.Get(config, "clusterConfiguration", key) {
			v.immutable(before, path.Key(key), hint)
		}
	}
	oldCluster := &old.Spec.KubeadmConfigSpec.ClusterConfiguration
	cluster := &plane.Spec.KubeadmConfigSpec.ClusterConfiguration
	if oldCluster.Etcd.External.IsDefined() != cluster.Etcd.External.IsDefined() {
		v.immutable(before, at(path, "etcd.external"), hint)
	}
	// Which upgrades the webhook can migrate depends on its release. No release migrates downwards.
	from, to := tagVersion(oldCluster.DNS.ImageTag), tagVersion(cluster.DNS.ImageTag)
	_, unmanaged := plane.Annotations[controlplanev1.SkipCoreDNSAnnotation]
	if from != nil && to != nil && !unmanaged && patchOf(to).LessThan(patchOf(from)) {
		hint := "undo the change, or manage CoreDNS yourself and add the annotation " + controlplanev1.SkipCoreDNSAnnotation
		v.refuse(finding.WebhookVersion, at(path, "dns.imageTag"), "cannot go back to an older CoreDNS", hint)
	}
}

func (v *verdict) controlPlaneTemplateUpdate(before manifest.Object) {
	old, plane := asControlPlaneTemplate(before), asControlPlaneTemplate(v.object)
	if old == nil || plane == nil {
		return
	}
	oldSpec, spec := &old.Spec.Template.Spec, &plane.Spec.Template.Spec
	applyKubeadmDefaults(&oldSpec.KubeadmConfigSpec)
	applyKubeadmDefaults(&spec.KubeadmConfigSpec)
	// Earlier releases filled in this strategy, so it may be left out again.
	surge := oldSpec.Rollout.Strategy.RollingUpdate.MaxSurge
	if reflect.ValueOf(spec.Rollout.Strategy).IsZero() && surge != nil && *surge == intstr.FromInt32(1) {
		spec.Rollout.Strategy = oldSpec.Rollout.Strategy
	}
	const hint = "give the changed template a new name, and point its ClusterClass at that name"
	for _, difference := range manifest.Differences(tree.Path("spec.template.spec"), plain(oldSpec), plain(spec)) {
		// A block that comes or goes may have no counterpart in v1beta1, so the fault is at a field within it.
		path, value := difference.Path, difference.To
		if value == nil {
			value = difference.From
		}
		for fields := tree.Map(value); len(fields) == 1; fields = tree.Map(value) {
			key := manifest.KeysOf(fields, nil)[0]
			path, value = path.Key(key), fields[key]
		}
		v.immutable(before, outsideArguments(path), hint)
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
