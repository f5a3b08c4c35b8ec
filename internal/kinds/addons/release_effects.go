package addons

import (
	"cmp"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/clusterapi"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
)

func effects(before, after *kinds.Set) []kinds.Effect {
	var found []kinds.Effect
	for _, i := range installers() {
		for _, old := range before.OfKind(i.group, i.kind) {
			if member := after.Get(old.ID); member != nil {
				found = append(found, i.changeEffects(before, after, old, member)...)
				continue
			}
			// The provider leaves the releases of a deleted cluster alone.
			cluster := clusterapi.ClusterOf(before, old)
			if !isHeld(old) && (cluster == nil || after.Get(cluster.ID) != nil) {
				effect := kinds.NewEffect(kinds.DeleteAddon, old, "uninstalls addon "+releaseOf(old))
				effect.Note = "Helm deletes the release's objects from the cluster that runs it"
				found = append(found, effect)
			}
		}
	}
	for _, member := range after.OfKind("argoproj.io", "Application") {
		found = append(found, upgrades(before.Get(member.ID), member)...)
	}
	return found
}

func releaseOf(member *kinds.Member) string {
	if member.ID.Group == fluxGroup {
		return fluxReleaseName(member)
	}
	return cmp.Or(member.Text("spec", "releaseName"), member.ID.Name)
}

// isHeld tells whether the controller leaves the release as it is, whatever becomes of the object.
func isHeld(member *kinds.Member) bool {
	spec := tree.Map(member.Data, "spec")
	return spec["paused"] == true || spec["suspend"] == true || spec["reconcileStrategy"] == "InstallOnce"
}

// WhyLeft says why the objects that an addon had installed stay, although its chart no longer has them or it is
// deleted. It is empty if they go. old and member are the addon at the base and now.
func WhyLeft(old, member *kinds.Member) string {
	for _, i := range installers() {
		switch {
		case !old.Is(i.group, i.kind):
		case isHeld(member):
			return "the controller leaves the release of " + old.ID.String() + " as it is"
		case len(i.moves(old, member)) > 0 && !i.reinstalls:
			return "it belongs to the old release, which is not uninstalled"
		default:
			return ""
		}
	}
	return "a " + old.ID.Kind + " deletes nothing"
}

// Reinstalls tells whether a change to an addon has its controller uninstall the release and install it afresh.
func Reinstalls(old, member *kinds.Member) bool {
	return slices.ContainsFunc(installers(), func(i installer) bool {
		return old.Is(i.group, i.kind) && i.reinstalls && len(i.moves(old, member)) > 0
	}) || fluxRename(nil, nil, old, member) != nil
}

// moves returns the changes by which an addon stands for another release.
func (i installer) moves(old, member *kinds.Member) []kinds.Reason {
	return slices.DeleteFunc(kinds.ChangedFields(old, member, i.identity), func(reason kinds.Reason) bool {
		if reason.Label == "releaseName" {
			return releaseOf(old) == releaseOf(member)
		}
		// Both of Flux's namespaces are by default that of the object.
		namespace := member.ID.Namespace
		return i.group == fluxGroup && releaseOf(old) == releaseOf(member) &&
			cmp.Or(tree.Text(reason.From), namespace) == cmp.Or(tree.Text(reason.To), namespace)
	})
}

func (i installer) changeEffects(before, after *kinds.Set, old, member *kinds.Member) []kinds.Effect {
	var found []kinds.Effect
	add := func(action kinds.Action, summary, note string, reasons []kinds.Reason) {
		effect := kinds.NewEffect(action, member, summary)
		effect.Note, effect.Reasons = note, reasons
		found = append(found, effect)
	}
	name := releaseOf(old)
	if reasons := kinds.ChangedFields(old, member, i.selector); len(reasons) > 0 && !isHeld(member) {
		add(kinds.DeleteAddon, "may uninstall addon "+name, "it leaves each cluster that is no longer selected", reasons)
		found[0].Uncertain = true
	} else if i.selector != "" && !isHeld(member) {
		for _, cluster := range targetsOf(before, old) {
			if after.Get(cluster) != nil && !slices.Contains(targetsOf(after, member), cluster) {
				add(kinds.DeleteAddon, "uninstalls addon "+name+" from the cluster "+cluster.Name,
					"the cluster's labels no longer match", nil)
			}
		}
	}
	switch moves := append(i.moves(old, member), fluxRename(before, after, old, member)...); {
	case len(moves) > 0 && i.reinstalls:
		add(kinds.DeleteAddon, "uninstalls addon "+name+" and installs it afresh", "", moves)
	case len(moves) > 0:
		add(kinds.Orphan, "leaves the old release of addon "+name+" behind", "nothing manages it from then on", nil)
		add(kinds.UpgradeAddon, "installs addon "+name+" a second time",
			"that fails where the old release owns an object of the same name", moves)
	default:
		values := append(kinds.ChangedFields(old, member, i.values), changedSources(before, after, member)...)
		if upgraded := upgrades(old, member); len(upgraded) > 0 {
			upgraded[0].Reasons = append(upgraded[0].Reasons, values...)
			found = append(found, upgraded...)
		} else if len(values) > 0 {
			add(kinds.UpgradeAddon, "upgrades addon "+name, "", values)
		}
	}
	return found
}
