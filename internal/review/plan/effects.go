package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/owners"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// cluster is one whose objects change.
type cluster struct {
	*review.Cluster
	removed map[manifest.ID]*review.Change
}

func (p *planner) addEffects() {
	recreating := map[string]bool{}
	for object := range p.recreated {
		recreating[object.app] = true
	}
	for _, c := range p.Clusters {
		if len(c.Changes) > 0 || slices.ContainsFunc(c.Before, func(part kinds.App) bool { return recreating[part.Name] }) {
			p.addClusterEffects(&cluster{c, map[manifest.ID]*review.Change{}})
		}
	}
	for _, a := range p.Apps {
		p.addOwnApplication(a)
		p.reportAffectedApps(a)
		p.doubtChartEdits(a)
	}
}

func (p *planner) addClusterEffects(cl *cluster) {
	before := kinds.NewSet(cl.Scopes, cl.Before...)
	p.recreateDependents(before)
	for _, c := range cl.Changes {
		if c.After == nil {
			cl.removed[c.Before.ID] = c
			// What would keep an object from being pruned does not keep it from going with its Application.
			if r, found := p.recreated[held{c.From.Name, c.Before.ID}]; found && !r.isRace && c.Kept != "" {
				c.Fate = review.Fate{Note: r.why}
			}
		}
	}
	cl.deleteDependents(before)
	kept := cl.kept(before)
	after := slices.Concat(kept, cl.After)
	remaining := kinds.NewSet(cl.Scopes, after...)
	p.refuseClassesInUse(cl, before, remaining)
	effects := owners.Effects(before, remaining)
	for _, effect := range effects {
		if !cl.deletes(effect.Member.ID) {
			shown := p.show(effect)
			shown.Destroys = effect.Action.Deletes()
			p.byName[effect.Member.App].Effects = append(p.byName[effect.Member.App].Effects, shown)
		}
	}
	for _, effect := range p.deletions(before, effects, cl.deletes) {
		a, removal, shown := p.byName[effect.Member.App], cl.removed[effect.Member.ID], p.show(effect)
		if effect.Action != kinds.DeleteObject {
			p.warnOfPruning(a, removal, cmp.Or(shown.Note, "that "+shown.Summary))
		} else if p.replaced[removal] != nil {
			// The object lives on under another name, and the effects of its users say what that does.
			continue
		}
		shown.Destroys, shown.IsPlain, shown.Note = true, effect.Note == "", notes(shown.Note, removal.Note)
		a.Effects = append(a.Effects, shown)
	}
	p.addRecreations(cl, before, after)
	if len(kept) > 0 {
		p.addOrphans(cl, before)
	}
}

// deletions returns the effects on the members that are gone. It adds one for each of which no owner has spoken.
func (p *planner) deletions(before *kinds.Set, effects []kinds.Effect, isGone func(manifest.ID) bool) []kinds.Effect {
	var found []kinds.Effect
	told := map[manifest.ID]bool{}
	for _, effect := range effects {
		if isGone(effect.Member.ID) {
			found, told[effect.Member.ID] = append(found, effect), true
		}
	}
	for _, member := range before.All() {
		if isGone(member.ID) && !told[member.ID] {
			found = append(found, p.deletionOf(member))
		}
	}
	return found
}

// deletionOf leaves the objects of an Application to its own app, if this run has followed it.
func (p *planner) deletionOf(member *kinds.Member) kinds.Effect {
	loss, base := lossWith(member), p.byName[member.App].Base
	isUnknown := func(child *snapshot.App) bool {
		return len(child.Failures) > 0 && child.Node != nil && child.Node.Parent == base.Node &&
			find([]*kinds.Member{member}, child.Node.Object) != nil
	}
	if loss == "" || !isDirectory(base) && !base.IsAddon() && !slices.ContainsFunc(p.Base.Apps, isUnknown) {
		return owners.Deletion(member)
	}
	effect := kinds.NewEffect(kinds.DeleteData, member, "may delete data with "+member.ID.String())
	effect.Uncertain, effect.Note = true, loss
	return effect
}

// addOrphans tells of an object that stays behind, if its deletion would have had more than the least effect.
func (p *planner) addOrphans(cl *cluster, before *kinds.Set) {
	isKept := func(id manifest.ID) bool { return cl.removed[id] != nil && cl.removed[id].Kept != "" }
	told := map[*review.Change]bool{}
	for _, effect := range p.deletions(before, owners.Effects(before, kinds.NewSet(cl.Scopes, cl.After...)), isKept) {
		if removal := cl.removed[effect.Member.ID]; effect.Action != kinds.DeleteObject && !told[removal] {
			told[removal] = true
			orphan := kinds.NewEffect(kinds.Orphan, effect.Member, "orphans "+effect.Object.String())
			orphan.Machines, orphan.Note = effect.Machines, "it stays in the cluster: "+removal.Kept
			removal.From.Effects = append(removal.From.Effects, p.show(orphan))
		}
	}
}

func notes(first, second string) string { return strings.Trim(first+"; "+second, "; ") }
