package plan

import (
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/addons"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// underHelm is the fate of an object that an addon had installed. No option of Argo CD's counts there.
func underHelm(a *review.App, object manifest.Object) review.Fate {
	release := fateOfRelease(a)
	switch {
	case release.Kept != "":
		return release
	case object.Text("metadata", "annotations", "helm.sh/resource-policy") == "keep":
		return review.Fate{Kept: "the object has helm.sh/resource-policy: keep"}
	case object.Text("metadata", "annotations", "helm.sh/hook") != "":
		return review.Fate{Kept: "Helm does not delete a hook with its release"}
	case isFromCRDs(object):
		return review.Fate{Kept: "Helm never deletes what comes from a chart's crds directory"}
	}
	return release
}

// fateOfRelease follows an addon up to the object that asks for it.
func fateOfRelease(a *review.App) review.Fate {
	if a.Parent == nil {
		return review.Fate{}
	}
	isAddon := func(member *kinds.Member) bool { return member.ID == a.Base.Addon.Addon }
	i, j := slices.IndexFunc(a.Parent.Before, isAddon), slices.IndexFunc(a.Parent.After, isAddon)
	switch {
	case i < 0:
		return review.Fate{}
	case j >= 0:
		return review.Fate{Kept: addons.WhyLeft(a.Parent.Before[i], a.Parent.After[j])}
	}
	old := a.Parent.Before[i]
	if !slices.ContainsFunc(a.Parent.Changes, func(c *review.Change) bool { return c.Before == old && c.After == nil }) {
		return review.Fate{Kept: old.ID.String() + " moves to another app"}
	}
	fate := fateOf(a.Parent, old)
	if fate.Kept != "" {
		return review.Fate{Kept: a.Parent.Name + " leaves " + old.ID.String() + " in place: " + fate.Kept}
	}
	fate.Kept = addons.WhyLeft(old, old)
	return fate
}

func isFromCRDs(object manifest.Object) bool {
	file := object.Origin.Locate(nil).File
	return strings.Contains("/"+file, "/crds/") && !strings.Contains("/"+file, "/templates/")
}
