package plan

import (
	"reflect"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// place is where an object lives. The cluster of an app that is only a directory is not known, and is left empty.
type place struct {
	cluster string
	id      manifest.ID
}

func placeOf(revision *review.Revision, member *kinds.Member) place {
	if isDirectory(revision) {
		return place{id: member.ID}
	}
	return place{cluster: revision.Cluster, id: member.ID}
}

// match fills in the members and the changes of all apps that can be compared.
func match(apps []*app) {
	definitions := clusterScopedDefinitions(apps)
	for _, a := range apps {
		if a.NotCompared == "" {
			a.before, a.after = membersOf(a.Name, a.Base, definitions), membersOf(a.Name, a.Now, definitions)
			a.matchOwnObjects()
		}
	}
	matchMoves(apps)
	for _, a := range apps {
		a.findEarlierName()
	}
}

// clusterScopedDefinitions returns the CRDs that say of a kind that it has no namespace. An app's objects are the
// same ones in another destination namespace if they are of such a kind, whichever app holds its CRD.
func clusterScopedDefinitions(apps []*app) []manifest.Object {
	var definitions []manifest.Object
	seen := map[string]bool{}
	for _, a := range apps {
		for _, object := range slices.Concat(objectsOf(a.Now), objectsOf(a.Base)) {
			name := object.Text("metadata", "name")
			if object.Text("kind") == definitionKind && object.Text("spec", "scope") == "Cluster" && !seen[name] {
				definitions, seen[name] = append(definitions, object), true
			}
		}
	}
	return definitions
}

func objectsOf(revision *review.Revision) []manifest.Object {
	if revision == nil {
		return nil
	}
	return revision.Objects
}

func membersOf(name string, revision *review.Revision, definitions []manifest.Object) []*kinds.Member {
	if revision == nil {
		return nil
	}
	applied := slices.DeleteFunc(slices.Clone(revision.Objects), apply.Skipped)
	own := kinds.App{Name: name, Namespace: revision.Namespace, Objects: applied}
	members := slices.Clone(review.SetOf(kinds.App{Objects: definitions}, own).All())
	members = slices.DeleteFunc(members, func(member *kinds.Member) bool { return member.App != name })
	// A set has no place for an object that is named only when it is created, as hooks often are.
	for _, object := range applied {
		if ref := object.Ref(); ref.Name == "" {
			id := manifest.ID{Group: ref.Group(), Kind: ref.Kind, Name: object.Text("metadata", "generateName") + "*"}
			for slices.ContainsFunc(members, func(member *kinds.Member) bool { return member.ID == id }) {
				id.Name += "*"
			}
			members = append(members, &kinds.Member{Object: object, ID: id, App: name})
		}
	}
	return members
}

func (a *app) matchOwnObjects() {
	earlier := make(map[place]*kinds.Member, len(a.before))
	for _, member := range a.before {
		earlier[placeOf(a.Base, member)] = member
	}
	for _, member := range a.after {
		at := placeOf(a.Now, member)
		if before := earlier[at]; before == nil || !reflect.DeepEqual(before.Data, member.Data) {
			if before != nil {
				member.Object = apply.PolicyOf(a.Now.Application).Applied(before.Object, member.Object)
			}
			a.changes = append(a.changes, &change{before: before, after: member, from: a})
		}
		delete(earlier, at)
	}
	for _, member := range a.before {
		if earlier[placeOf(a.Base, member)] != nil {
			a.changes = append(a.changes, &change{before: member, from: a})
		}
	}
}

// matchMoves joins an object that one app drops with the same one that another app takes up.
func matchMoves(apps []*app) {
	added := map[place][]*change{}
	for _, a := range apps {
		for _, c := range a.changes {
			if c.before == nil {
				added[placeOf(a.Now, c.after)] = append(added[placeOf(a.Now, c.after)], c)
			}
		}
	}
	for _, a := range apps {
		a.changes = slices.DeleteFunc(a.changes, func(c *change) bool {
			if c.after != nil {
				return false
			}
			at := placeOf(a.Base, c.before)
			if len(added[at]) == 0 {
				return false
			}
			added[at][0].before, added[at][0].from = c.before, a
			added[at] = added[at][1:]
			return true
		})
	}
}

// findEarlierName takes a new app for a removed one if it has at least half of its objects from there.
func (a *app) findEarlierName() {
	if a.Action != report.Add {
		return
	}
	taken := map[*app]int{}
	for _, c := range a.changes {
		taken[c.from]++
		if c.from.Action == report.Remove && taken[c.from]*2 >= len(a.after) {
			a.Action, a.MovedFrom = "", c.from.Name
			c.from.Action, c.from.successor = "", a
			return
		}
	}
}

// handOver gives what is said of a renamed app's dropped objects to its successor, so that the two read as one app.
func (a *app) handOver() {
	if next := a.successor; next != nil {
		next.changes, next.Effects = append(next.changes, a.changes...), append(next.Effects, a.Effects...)
		a.changes, a.Effects = nil, nil
	}
}
