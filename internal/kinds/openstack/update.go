package openstack

import (
	"reflect"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// update returns the reasons why the provider's webhook would refuse a change. It leaves out any refusal that hangs
// on the state of the cluster.
func update(before, after manifest.Object, server kinds.Server) []finding.Finding {
	c := change{before: before, after: after, oldVersion: before.Ref().Version(), version: after.Ref().Version()}
	if !knownVersion(c.oldVersion) || !knownVersion(c.version) {
		return nil
	}
	kind := after.Ref().Kind
	switch kind {
	case clusterKind:
		c.root, c.fields = manifest.Keys("spec"), clusterFields()
		c.hint = "undo the change, or make it in a new cluster"
	case machineTemplateKind:
		c.root, c.fields = manifest.Keys("spec", "template", "spec"), machineFields()
		c.hint = "give the changed template a new name, and point its users at that name"
	case clusterTemplateKind:
		c.root, c.fields = manifest.Keys("spec", "template", "spec"), clusterFields()
		c.hint = "give the changed template a new name, and point its ClusterClass at that name"
	default:
		return nil
	}
	spec := pair{
		old: webhookView(c.oldVersion, tree.Map(tree.At(before.Data, c.root))),
		new: webhookView(c.version, tree.Map(tree.At(after.Data, c.root))),
	}
	var faults []finding.Finding
	if kind == clusterKind && spec.new["bastion"] == nil && enabled(c.oldVersion, tree.Map(spec.old, "bastion")) {
		faults = append(faults, finding.Finding{
			Code:    finding.ImmutableField,
			Path:    c.root.Key("bastion"),
			Message: "cannot be removed while it is enabled",
			Hint:    "set enabled: false and sync, then remove it",
		})
	}
	if c.oldVersion != c.version {
		return append(faults, c.compareAcrossVersions(spec)...)
	}
	if kind == clusterKind {
		allowClusterChanges(c.version, spec)
	}
	if kind != clusterTemplateKind && (c.version == v1beta2 || slices.Contains(server.Versions, v1beta2)) {
		allowSince015(spec)
	}
	return append(faults, c.compare(c.root, spec.old, spec.new)...)
}

// change is an update under judgement.
type change struct {
	before, after       manifest.Object
	oldVersion, version string
	// root leads to the part of the object that the webhook guards, and fields are relative to it.
	root   manifest.Path
	fields []field
	hint   string
}

// compare refuses each field that differs between two of the webhook's views.
func (c change) compare(path manifest.Path, old, value any) []finding.Finding {
	var faults []finding.Finding
	for _, difference := range manifest.Differences(path, old, value) {
		// The view drops a blank map. If the author wrote one, the fields within it say more than the map does.
		from, to := orEmpty(difference.From, c.before, difference.Path), orEmpty(difference.To, c.after, difference.Path)
		if from != nil && to != nil && !reflect.DeepEqual(from, to) && (difference.From == nil || difference.To == nil) {
			faults = append(faults, c.compare(difference.Path, from, to)...)
			continue
		}
		faults = append(faults, kinds.Immutable(c.before, c.after, difference.Path, c.hint))
	}
	return faults
}

// orEmpty returns the map that a view has at a path, or an empty one if the view dropped what the author wrote there.
func orEmpty(viewed any, written manifest.Object, path manifest.Path) map[string]any {
	if viewed == nil && tree.Map(tree.At(written.Data, path)) != nil {
		return map[string]any{}
	}
	return tree.Map(viewed)
}

// compareAcrossVersions refuses only a value that both sides give. What an absent one converts to depends on
// the release that the cluster runs.
func (c change) compareAcrossVersions(spec pair) []finding.Finding {
	var faults []finding.Finding
	for _, f := range c.fields {
		if f.mutability != immutable || f.name(c.oldVersion) == "" || f.name(c.version) == "" {
			continue
		}
		oldPath, path := tree.Path(f.name(c.oldVersion)), tree.Path(f.name(c.version))
		old, value := tree.At(spec.old, oldPath), tree.At(spec.new, path)
		if tree.Blank(old) || tree.Blank(value) || reflect.DeepEqual(old, value) {
			continue
		}
		was := slices.Concat(c.root, oldPath).String() + " in " + c.oldVersion
		faults = append(faults, finding.Finding{
			Code:    finding.ImmutableField,
			Path:    slices.Concat(c.root, path),
			Message: "cannot change once the object exists, and differs from " + was,
			Hint:    c.hint,
		})
	}
	return faults
}
