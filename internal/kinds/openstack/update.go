package openstack

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/clusterapi"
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
	case machineKind:
		c.root, c.fields = manifest.Keys("spec"), machineFields()
		c.hint = "undo the change, or make it in a new machine"
	case clusterTemplateKind:
		c.root, c.fields = manifest.Keys("spec", "template", "spec"), clusterFields()
		c.hint = "give the changed template a new name, and point its ClusterClass at that name"
		// A new name is no way out if the clusters that were made from the template refuse the change too.
		if len(update(clusterapi.FromTemplate(before), clusterapi.FromTemplate(after), server)) > 0 {
			c.hint = "running clusters cannot take this change under any name; " +
				"undo it, or put it in a new template and a new ClusterClass for new clusters"
		}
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
	if kind == clusterKind {
		faults = append(faults, endpointFaults(before, after)...)
	}
	if c.oldVersion != c.version {
		return append(faults, c.compareAcrossVersions(spec)...)
	}
	if kind == clusterKind {
		allowClusterChanges(c.version, spec)
	}
	if kind == machineKind {
		spec.allow("identityRef", "cloudName", "providerID", "instanceID")
	}
	if kind != clusterTemplateKind && (c.version == v1beta2 || slices.Contains(server.Versions, v1beta2)) {
		allowSince015(spec)
	}
	return append(faults, c.compare(c.root, spec.old, spec.new)...)
}

// endpointFaults refuses a new controlPlaneEndpoint other than the one that the provider has filled in.
func endpointFaults(before, after manifest.Object) []finding.Finding {
	old, s := clusterSpecOf(before), clusterSpecOf(after)
	filled := old.endpointHost()
	if old.has(hostField) || !s.has(hostField) || !isAddress(filled) || isManagedElsewhere(before) {
		return nil
	}
	fault := finding.Finding{
		Code: finding.ImmutableField, Path: s.path(hostField),
		Message: "cannot change from the API server's address, which the provider has filled in",
		Hint:    "leave it out; to use a DNS name, add that to the API server's certSANs",
	}
	if s.text(hostField) != filled {
		return []finding.Finding{fault}
	}
	oldPort, _ := tree.Int(old.get("apiServerPort"))
	if port, isGiven := tree.Int(s.get("controlPlaneEndpoint.port")); isGiven && port != cmp.Or(oldPort, 6443) {
		fault.Path, fault.Hint = s.path("controlPlaneEndpoint.port"), "give the API server's port"
		return []finding.Finding{fault}
	}
	return nil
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
		oldName, wasInverse := strings.CutPrefix(f.name(c.oldVersion), "!")
		name, isInverse := strings.CutPrefix(f.name(c.version), "!")
		oldPath, path := tree.Path(oldName), tree.Path(name)
		old, value := tree.At(spec.old, oldPath), tree.At(spec.new, path)
		wasOn, wasSwitch := old.(bool)
		isOn, isSwitch := value.(bool)
		if wasSwitch && isSwitch {
			if (wasOn != wasInverse) == (isOn != isInverse) {
				continue
			}
		} else if tree.Blank(old) || tree.Blank(value) || reflect.DeepEqual(old, value) {
			continue
		}
		was := slices.Concat(c.root, oldPath).String() + " in " + c.oldVersion
		if wasInverse != isInverse {
			was += ", which has the opposite meaning"
		}
		faults = append(faults, finding.Finding{
			Code:    finding.ImmutableField,
			Path:    slices.Concat(c.root, path),
			Message: "cannot change once the object exists, and differs from " + was,
			Hint:    c.hint,
		})
	}
	return faults
}
