// Package clustertemplate holds what we know about the kinds of the cluster-templates operator: what they refer to,
// and what its webhooks refuse.
package clustertemplate

import (
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

const (
	group        = "clustertemplate.openshift.io"
	templateKind = "ClusterTemplate"
	setupKind    = "ClusterTemplateSetup"
	instanceKind = "ClusterTemplateInstance"
	quotaKind    = "ClusterTemplateQuota"
)

// Owner returns what we know about these kinds.
func Owner() kinds.Owner {
	return kinds.Owner{
		Owns:       func(name string) bool { return name == group },
		Update:     update,
		References: references,
		Between:    between,
		Effects:    effects,
		Declared:   declared(),
	}
}

// update refuses any change to the spec of an instance.
func update(before, after manifest.Object, _ kinds.Server) []finding.Finding {
	if after.Ref().Kind != instanceKind {
		return nil
	}
	// The webhook takes an empty list or text for an absent one.
	normal := func(object manifest.Object) any {
		return tree.Rewrite(nil, object.Data["spec"], func(_ tree.Place, value any) any {
			if tree.Blank(value) {
				return nil
			}
			return value
		})
	}
	var faults []finding.Finding
	for _, difference := range manifest.Differences(manifest.Keys("spec"), normal(before), normal(after)) {
		const hint = "undo the change, or order another cluster under a new name"
		faults = append(faults, kinds.Immutable(before, after, difference.Path, hint))
	}
	return faults
}

// references leaves the namespace open for a template, which has none, and for an ApplicationSet, which lies in
// whichever namespace the operator is told that Argo CD has.
func references(member *kinds.Member) []kinds.Reference {
	switch member.ID.Kind {
	case templateKind, setupKind:
		applicationSet := manifest.ID{Group: "argoproj.io", Kind: "ApplicationSet"}
		return member.References(applicationSet, "spec.clusterDefinition", "spec.clusterSetup[]")
	case quotaKind:
		return member.References(manifest.ID{Group: group, Kind: templateKind}, "spec.allowedTemplates[].name")
	case instanceKind:
		return append(member.References(templateOf(member), "spec.clusterTemplateRef"),
			member.References(member.Beside("", "Secret", ""), "spec.kubeconfigSecretRef")...)
	}
	return nil
}

// templateOf names an instance's template. An instance for a cluster that exists already only sets it up.
func templateOf(instance *kinds.Member) manifest.ID {
	id := manifest.ID{Group: group, Kind: templateKind, Name: instance.Text("spec", "clusterTemplateRef")}
	if tree.Get(instance.Data, "spec", "kubeconfigSecretRef") != nil {
		id.Kind = setupKind
	}
	return id
}
