package plan

import (
	"cmp"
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
	if release.Kept != "" {
		return release
	}
	return cmp.Or(review.Fate{Kept: keptByHelm(object)}, release)
}

// keptByHelm says why neither an upgrade nor an uninstall deletes an object.
func keptByHelm(object manifest.Object) string {
	if object.Text("metadata", "annotations", "helm.sh/resource-policy") == "keep" {
		return "the object has helm.sh/resource-policy: keep"
	}
	return whyOutsideRelease(object)
}

// whyOutsideRelease is empty for an object that Helm records in its release.
func whyOutsideRelease(object manifest.Object) string {
	switch {
	case object.Text("metadata", "annotations", "helm.sh/hook") != "":
		return "Helm does not delete a hook with its release"
	case isFromCRDs(object):
		return "Helm never deletes what comes from a chart's crds directory"
	}
	return ""
}

// releaseOf returns the object that asks for an addon, at the base and now, in whichever app. Either may be nil.
func releaseOf(a *review.App) (old, member *kinds.Member) {
	if a.Parent == nil {
		return nil, nil
	}
	isAddon := func(member *kinds.Member) bool { return member.ID == a.Base.Addon.Addon }
	if i := slices.IndexFunc(a.Parent.Before, isAddon); i >= 0 {
		old = a.Parent.Before[i]
	}
	for _, c := range slices.Concat(a.Parent.MovedOut, a.Parent.Changes) {
		if old != nil && c.Before == old {
			return old, c.After
		}
	}
	if i := slices.IndexFunc(a.Parent.After, isAddon); i >= 0 {
		return old, a.Parent.After[i]
	}
	return old, old
}

// fateOfRelease follows an addon up to the object that asks for it.
func fateOfRelease(a *review.App) review.Fate {
	old, member := releaseOf(a)
	switch {
	case old == nil:
		return review.Fate{}
	case member != nil:
		return review.Fate{Kept: addons.WhyLeft(old, member)}
	}
	fate := fateOf(a.Parent, old)
	if fate.Kept != "" {
		return review.Fate{Kept: a.Parent.Name + " leaves " + old.ID.String() + " in place: " + fate.Kept}
	}
	fate.Kept = addons.WhyLeft(old, old)
	return fate
}

// findRecreationsByHelm finds the objects of an addon that Helm deletes although something still renders them.
func (p *planner) findRecreationsByHelm(a *review.App) {
	old, member := releaseOf(a)
	if old == nil || fateOfRelease(a).Kept != "" {
		return
	}
	_, isRecreated := p.recreated[held{old.App, old.ID}]
	isUninstalled := member == nil || isRecreated || addons.Reinstalls(old, member)
	if !isUninstalled && a.IsUnchanged() {
		return
	}
	later := map[manifest.ID]*kinds.Member{}
	for _, now := range a.After {
		later[now.ID] = now
	}
	for _, c := range a.MovedOut {
		later[c.Before.ID] = c.After
	}
	for _, before := range a.Before {
		why := "the addon " + a.Name + " is uninstalled"
		if now := later[before.ID]; now == nil || !isUninstalled && whyOutsideRelease(now.Object) == "" {
			continue
		} else if !isUninstalled {
			why = "it becomes a hook or moves to the chart's crds directory, so the upgrade deletes it from the release"
		}
		if keptByHelm(before.Object) == "" {
			p.recreated[held{a.Name, before.ID}] = recreation{why: why}
		}
	}
}

// doubtChartEdits is for a chart that is edited under its old version, which Flux may not deploy for a long time.
func (p *planner) doubtChartEdits(a *review.App) {
	if a.Base == nil || a.Now == nil || !a.Base.IsAddon() || len(a.Changes) == 0 ||
		a.Base.Chart != a.Now.Chart || a.Base.ChartVersion != a.Now.ChartVersion {
		return
	}
	old, member := releaseOf(a)
	if member == nil || !addons.WaitsForVersion(old, member) || p.Base.ReadsAlike(p.Now, a.Now.Reads) {
		return
	}
	a.Cautions = append(a.Cautions, "Flux deploys edits to this chart and its valuesFiles only with the next version in "+
		"Chart.yaml; raise that, or set reconcileStrategy: Revision")
	for i := range a.Effects {
		effect := &a.Effects[i]
		effect.Uncertain, effect.IsPlain = true, false
		effect.Note = notes(effect.Note, "this may wait for the chart's next version")
	}
}

func isFromCRDs(object manifest.Object) bool {
	// To find an object's file takes a render.
	if object.Text("kind") != definitionKind {
		return false
	}
	file := object.Origin.Locate(nil).File
	return strings.Contains("/"+file, "/crds/") && !strings.Contains("/"+file, "/templates/")
}
