package review

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Change is an object that is added, changed, moved or removed.
type Change struct {
	// Before is nil for an added object, and After for a removed one.
	Before, After *kinds.Member
	// From is the app that rendered Before.
	From *App
	// Fate is that of a removed object, once a plan has decided it.
	Fate
}

// Fate is what Argo CD does with an object that is no longer rendered. The zero Fate is to be deleted.
type Fate struct {
	// Kept says why the object stays.
	Kept string
	// Note says when or why it is deleted, if that is not plain.
	Note string
}

// IsDeleted tells whether the object leaves its cluster.
func (c *Change) IsDeleted() bool { return c.After == nil && c.Kept == "" }

// Cluster is the apps that are bound for one cluster. An app that cannot be compared counts as unchanged.
type Cluster struct {
	Scopes kinds.Scopes
	// Before is empty if there is no base.
	Before, After []kinds.App
	// Changes are those of all its apps.
	Changes []*Change
	// Unknown names the first app whose objects are not known.
	Unknown string
}

// Place is where an object lives. The cluster of an app that is only a directory is not known, and is left empty.
type Place struct {
	cluster string
	id      manifest.ID
}

// PlaceOf returns where one of an app's objects lives.
func PlaceOf(app *snapshot.App, member *kinds.Member) Place {
	if app.Node == nil {
		return Place{id: member.ID}
	}
	return Place{cluster: app.Cluster, id: member.ID}
}

func (r *Review) pairObjects() {
	scopes := r.scopes()
	for _, a := range r.Apps {
		a.After = a.members(a.Now, scopes)
		if r.Base != nil && a.NotCompared == "" {
			a.Before = a.members(a.Base, scopes)
			a.pairOwnObjects()
		}
	}
	r.pairMoves()
	for _, a := range r.Apps {
		a.settleUpdates(scopes)
	}
	r.gatherClusters(scopes)
}

// scopes learns from the CRDs of both revisions, so that an object has one ID in both. A CRD of any cluster tells
// more than none.
func (r *Review) scopes() kinds.Scopes {
	var lists [][]manifest.Object
	for _, s := range []*snapshot.Snapshot{cmp.Or(r.Base, r.Now), r.Now} {
		for _, app := range s.Apps {
			lists = append(lists, app.Objects)
		}
	}
	return kinds.ScopesOf(lists...)
}

// members returns the objects of one revision that Argo CD applies. Of two with one ID, that is the later.
func (a *App) members(app *snapshot.App, scopes kinds.Scopes) []*kinds.Member {
	if !app.IsRendered() {
		return nil
	}
	applied := slices.DeleteFunc(slices.Clone(app.Objects), apply.Skipped)
	set := kinds.NewSet(scopes, kinds.App{Name: a.Name, Namespace: app.Namespace(), Objects: applied, Charts: app.Charts})
	members := slices.Clone(set.All())
	// A set has no place for an object that is named only when it is created, as hooks often are.
	unnamed := map[manifest.ID]int{}
	for _, object := range applied {
		if id := scopes.ID(object, app.Namespace()); id.Name == "" {
			id.Name = object.Text("metadata", "generateName")
			unnamed[id]++
			id.Name += strings.Repeat("*", unnamed[id])
			members = append(members, &kinds.Member{Object: object, ID: id, App: a.Name})
		}
	}
	return members
}

func (a *App) pairOwnObjects() {
	earlier := make(map[Place]*kinds.Member, len(a.Before))
	for _, member := range a.Before {
		earlier[PlaceOf(a.Base, member)] = member
	}
	for _, member := range a.After {
		at := PlaceOf(a.Now, member)
		if before := earlier[at]; before == nil || !reflect.DeepEqual(before.Data, member.Data) {
			a.Changes = append(a.Changes, &Change{Before: before, After: member, From: a})
		}
		delete(earlier, at)
	}
	for _, member := range a.Before {
		if earlier[PlaceOf(a.Base, member)] != nil {
			a.Changes = append(a.Changes, &Change{Before: member, From: a})
		}
	}
}

// pairMoves joins an object that one app drops with the same one that another app takes up.
func (r *Review) pairMoves() {
	added := map[Place][]*Change{}
	for _, a := range r.Apps {
		for _, c := range a.Changes {
			if c.Before == nil {
				added[PlaceOf(a.Now, c.After)] = append(added[PlaceOf(a.Now, c.After)], c)
			}
		}
	}
	for _, a := range r.Apps {
		a.Changes = slices.DeleteFunc(a.Changes, func(c *Change) bool {
			if c.After != nil {
				return false
			}
			at := PlaceOf(a.Base, c.Before)
			if len(added[at]) == 0 {
				return false
			}
			added[at][0].Before, added[at][0].From = c.Before, a
			a.MovedOut, added[at] = append(a.MovedOut, added[at][0]), added[at][1:]
			return true
		})
	}
}

// settleUpdates fills in Earlier, and gives each updated object the fields that Argo CD leaves as they are.
func (a *App) settleUpdates(scopes kinds.Scopes) {
	before := map[manifest.ID]manifest.Object{}
	for _, member := range a.Before {
		// Once an app replaces its objects, its next sync sends even those that have not changed.
		if a.Now != nil && a.Now.Cluster == a.Base.Cluster && a.Now.App.Policy.Way(member.Object) == apply.Replace &&
			a.Base.App.Policy.Way(member.Object) != apply.Replace &&
			a.Now.App.Policy.Option(member.Object, "ApplyOutOfSyncOnly") != "true" {
			before[member.ID] = member.Object
		}
	}
	for _, c := range a.Changes {
		if c.Before != nil && c.After != nil {
			before[c.After.ID] = c.Before.Object
			c.After.Object = a.Now.App.Policy.Applied(c.Before.Object, c.After.Object)
		}
	}
	if len(before) == 0 {
		return
	}
	a.Earlier = make([]manifest.Object, len(a.Now.Objects))
	for i, object := range slices.Backward(a.Now.Objects) {
		if id := scopes.ID(object, a.Now.Namespace()); !apply.Skipped(object) {
			a.Earlier[i] = before[id]
			delete(before, id)
		}
	}
}

func (r *Review) gatherClusters(scopes kinds.Scopes) {
	// Two directories are bound for one cluster if an object moves between them.
	sameAs := map[string]string{}
	resolve := func(app *snapshot.App) string {
		name := app.Cluster
		for sameAs[name] != "" {
			name = sameAs[name]
		}
		return name
	}
	for _, a := range r.Apps {
		for _, c := range a.Changes {
			if c.From != a && resolve(c.From.Base) != resolve(a.Now) {
				sameAs[resolve(c.From.Base)] = resolve(a.Now)
			}
		}
	}
	byName := map[string]*Cluster{}
	of := func(app *snapshot.App) *Cluster {
		if byName[resolve(app)] == nil {
			byName[resolve(app)] = &Cluster{Scopes: scopes}
			r.Clusters = append(r.Clusters, byName[resolve(app)])
		}
		return byName[resolve(app)]
	}
	for _, a := range r.Apps {
		latest := of(a.Latest())
		if a.Unknown != "" || a.Now != nil && !a.Now.IsRendered() {
			latest.Unknown = cmp.Or(latest.Unknown, a.Name)
			continue
		}
		if a.Now != nil {
			latest.After = append(latest.After, a.Part(a.Now, a.After...))
		}
		if a.NotCompared != "" && a.Now != nil {
			latest.Before = append(latest.Before, a.Part(a.Now, a.After...))
		} else if a.Base != nil {
			of(a.Base).Before = append(of(a.Base).Before, a.Part(a.Base, a.Before...))
		}
		for _, c := range a.Changes {
			cluster := latest
			if c.After == nil {
				cluster = of(a.Base)
			}
			cluster.Changes = append(cluster.Changes, c)
		}
	}
}

// Part returns some objects of one of the app's revisions, as a set takes them.
func (a *App) Part(app *snapshot.App, members ...*kinds.Member) kinds.App {
	part := kinds.App{Name: a.Name, Namespace: app.Namespace(), Levels: a.Levels, Charts: app.Charts}
	for _, member := range members {
		part.Objects = append(part.Objects, member.Object)
	}
	return part
}
