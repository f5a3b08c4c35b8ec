// Package clusters finds the Cluster API clusters that the apps of a review deploy, and lists them.
package clusters

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/cloud"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/clusterapi"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Pair is one cluster in both revisions. Either may be nil.
type Pair struct {
	cloud.Change
	// App renders the Cluster, or last did.
	App *review.App
	// set holds the objects beside After.
	set *kinds.Set
}

// Latest returns the cluster as it is now, or as it last was.
func (p Pair) Latest() *cloud.Cluster { return cmp.Or(p.After, p.Before) }

// Names are those that a glob of --cloud may match.
func (p Pair) Names() []string { return append(NamesOf(p.App), p.Latest().ID.Name) }

// NamesOf returns what reports call an app, and what its Application does.
func NamesOf(a *review.App) []string {
	if node := a.Latest().Node; node != nil {
		return []string{a.Name, node.OwnName(), node.Application.Name}
	}
	return []string{a.Name}
}

// Pairs returns the clusters in the order of their names. Where the review has a base, it needs its plan.
func Pairs(r *review.Review) (pairs []Pair) {
	apps := map[string]*review.App{}
	for _, a := range r.Apps {
		apps[a.Name] = a
	}
	hiddenNow := hiddenIn(func(name string) *snapshot.App { return apps[name].Latest() })
	hiddenAtBase := hiddenIn(func(name string) *snapshot.App { return cmp.Or(apps[name].Base, apps[name].Now) })
	for _, management := range r.Clusters {
		after := kinds.NewSet(management.Scopes, management.After...)
		earlier := map[manifest.ID]*cloud.Cluster{}
		for _, c := range cloud.ClustersOf(kinds.NewSet(management.Scopes, management.Before...), hiddenAtBase) {
			if earlier[c.ID] = c; after.Get(c.ID) == nil {
				pairs = append(pairs, Pair{Change: cloud.Change{Before: c}, App: apps[c.App]})
			}
		}
		isReplaced := func(g *clusterapi.Group) bool {
			return slices.ContainsFunc(apps[g.Member.App].Effects, func(e report.Effect) bool { return replaces(e, g) })
		}
		for _, c := range cloud.ClustersOf(after, hiddenNow) {
			change := cloud.Change{Before: earlier[c.ID], After: c, Replaces: isReplaced}
			pairs = append(pairs, Pair{change, apps[c.App], after})
		}
	}
	slices.SortStableFunc(pairs, func(a, b Pair) int {
		return strings.Compare(a.Latest().ID.Name, b.Latest().ID.Name)
	})
	return pairs
}

// replaces tells whether an effect replaces the machines of a group. All the groups of a topology have one object.
func replaces(effect report.Effect, g *clusterapi.Group) bool {
	isOwn := effect.Object == g.Member.Ref() && (g.Member.ID.Kind != "Cluster" || effect.Group == g.Name)
	return isOwn && effect.Action == kinds.ReplaceMachines
}

func hiddenIn(app func(name string) *snapshot.App) cloud.Hidden {
	return func(member *kinds.Member, field manifest.Path) bool {
		return touches(app(member.App).Hidden, member.Ref(), field)
	}
}

// touches tells whether a field is hidden, lies below one that is, or holds one.
func touches(hidden pipeline.Hidden, object manifest.Ref, field manifest.Path) bool {
	return slices.ContainsFunc(hidden[object], func(path manifest.Path) bool {
		shared := min(len(path), len(field))
		return slices.Equal(path[:shared], field[:shared])
	})
}
