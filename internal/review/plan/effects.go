package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/owners"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// cluster is one whose objects change.
type cluster struct {
	*review.Cluster
	removed map[manifest.ID]*review.Change
}

func (p *planner) addEffects() {
	byName := make(map[string]*review.App, len(p.Apps))
	for _, a := range p.Apps {
		byName[a.Name] = a
	}
	for _, c := range p.Clusters {
		if len(c.Changes) > 0 {
			p.addClusterEffects(&cluster{c, map[manifest.ID]*review.Change{}}, byName)
		}
	}
	for _, a := range p.Apps {
		p.addOwnApplication(a)
		p.warnOfPrunedApplications(a)
		slices.SortStableFunc(a.Effects, func(x, y report.Effect) int {
			return slices.Index(kinds.Actions(), x.Action) - slices.Index(kinds.Actions(), y.Action)
		})
	}
}

func (p *planner) addClusterEffects(cl *cluster, apps map[string]*review.App) {
	for _, c := range cl.Changes {
		if c.After == nil {
			cl.removed[c.Before.ID] = c
		}
	}
	before := kinds.NewSet(cl.Scopes, cl.Before...)
	cl.deleteDependents(before)
	kept := cl.kept(before)
	for _, effect := range owners.Effects(before, kinds.NewSet(cl.Scopes, slices.Concat(kept, cl.After)...)) {
		a := apps[effect.Member.App]
		shown := p.show(effect)
		shown.Destroys = effect.Action.Deletes()
		if removal := cl.removed[effect.Member.ID]; removal != nil && removal.IsDeleted() {
			p.warnOfPruning(a, removal, cmp.Or(shown.Note, "that "+shown.Summary))
			shown.Destroys, shown.Note = true, strings.Trim(shown.Note+"; "+removal.Note, "; ")
		}
		a.Effects = append(a.Effects, shown)
	}
	if len(kept) == 0 {
		return
	}
	// An orphan is worth a word if its deletion would have been.
	told := map[*review.Change]bool{}
	for _, effect := range owners.Effects(before, kinds.NewSet(cl.Scopes, cl.After...)) {
		if removal := cl.removed[effect.Member.ID]; removal != nil && removal.Kept != "" && !told[removal] {
			told[removal] = true
			orphan := kinds.NewEffect(kinds.Orphan, effect.Member, "orphans "+effect.Object.String())
			orphan.Machines, orphan.Note = effect.Machines, "it stays in the cluster: "+removal.Kept
			removal.From.Effects = append(removal.From.Effects, p.show(orphan))
		}
	}
}
