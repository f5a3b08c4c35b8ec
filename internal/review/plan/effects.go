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

// cluster is all that the compared apps put into one cluster.
type cluster struct {
	before, after []kinds.App
	removed       map[manifest.ID]*change
	changed       bool
}

func addEffects(apps []*app) {
	byName := make(map[string]*app, len(apps))
	for _, a := range apps {
		byName[a.Name] = a
	}
	for _, c := range clustersOf(apps) {
		if c.changed {
			c.addEffects(byName)
		}
	}
	for _, a := range apps {
		a.addOwnApplication()
		a.warnOfPrunedApplications()
		slices.SortStableFunc(a.Effects, func(x, y report.Effect) int {
			return slices.Index(kinds.Actions(), x.Action) - slices.Index(kinds.Actions(), y.Action)
		})
	}
}

func clustersOf(apps []*app) []*cluster {
	// Two directories are bound for one cluster if an object moves between them.
	sameAs := map[string]string{}
	resolve := func(name string) string {
		for sameAs[name] != "" {
			name = sameAs[name]
		}
		return name
	}
	for _, a := range apps {
		for _, c := range a.changes {
			if c.from != a && resolve(c.from.Base.Cluster) != resolve(a.Now.Cluster) {
				sameAs[resolve(c.from.Base.Cluster)] = resolve(a.Now.Cluster)
			}
		}
	}
	var clusters []*cluster
	byName := map[string]*cluster{}
	of := func(revision *review.Revision) *cluster {
		name := resolve(revision.Cluster)
		if byName[name] == nil {
			byName[name] = &cluster{removed: map[manifest.ID]*change{}}
			clusters = append(clusters, byName[name])
		}
		return byName[name]
	}
	for _, a := range apps {
		if a.NotCompared != "" {
			continue
		}
		if a.Base != nil {
			of(a.Base).before = append(of(a.Base).before, a.in(a.Base, a.before...))
		}
		if a.Now != nil {
			of(a.Now).after = append(of(a.Now).after, a.in(a.Now, a.after...))
		}
		for _, c := range a.changes {
			if c.after != nil {
				of(a.Now).note(c)
			} else {
				of(a.Base).note(c)
			}
		}
	}
	return clusters
}

func (a *app) in(revision *review.Revision, members ...*kinds.Member) kinds.App {
	part := kinds.App{Name: a.Name, Namespace: revision.Namespace}
	for _, member := range members {
		part.Objects = append(part.Objects, member.Object)
	}
	return part
}

func (cl *cluster) note(c *change) {
	cl.changed = true
	if c.after == nil {
		cl.removed[c.before.ID] = c
	}
}

func (cl *cluster) addEffects(apps map[string]*app) {
	before := review.SetOf(cl.before...)
	cl.deleteDependents(before)
	kept := cl.kept(before)
	for _, effect := range owners.Effects(before, review.SetOf(slices.Concat(kept, cl.after)...)) {
		a := apps[effect.Member.App]
		shown := a.show(effect)
		shown.Destroys = effect.Action.Deletes()
		if removal := cl.removed[effect.Member.ID]; removal != nil && removal.isDeleted() {
			a.warnOfPruning(removal, cmp.Or(shown.Note, "that "+shown.Summary))
			shown.Destroys, shown.Note = true, strings.Trim(shown.Note+"; "+removal.note, "; ")
		}
		a.Effects = append(a.Effects, shown)
	}
	if len(kept) == 0 {
		return
	}
	// An orphan is worth a word if its deletion would have been.
	told := map[*change]bool{}
	for _, effect := range owners.Effects(before, review.SetOf(cl.after...)) {
		if removal := cl.removed[effect.Member.ID]; removal != nil && removal.kept != "" && !told[removal] {
			told[removal] = true
			orphan := kinds.NewEffect(kinds.Orphan, effect.Member, "orphans "+effect.Object.String())
			orphan.Machines, orphan.Note = effect.Machines, "it stays in the cluster: "+removal.kept
			removal.from.Effects = append(removal.from.Effects, removal.from.show(orphan))
		}
	}
}
