package experiment

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Change is a field that differs between two renders. If its Path is empty, it is a whole object that came or went.
type Change struct {
	// Object is from the first render, unless only the second has it.
	Object manifest.Object
	Path   manifest.Path
	// From and To are nil on the side that lacks the field.
	From, To any
}

// Field is a place in an object.
type Field struct {
	Object manifest.Ref
	Path   manifest.Path
}

// touches tells whether the change lies at a field, within it, or around it.
func (c Change) touches(field Field) bool {
	if c.Object.Ref() != field.Object {
		return false
	}
	if values.Within(c.Path, field.Path) {
		return true
	}
	if !values.Within(field.Path, c.Path) {
		return false
	}
	from, had := field.Path[len(c.Path):].Get(c.From)
	to, has := field.Path[len(c.Path):].Get(c.To)
	return had != has || !reflect.DeepEqual(from, to)
}

// Touches tells whether a field differs in the outcome, if only because it is gone.
func (o Outcome) Touches(field Field) bool {
	return slices.ContainsFunc(o.Changes, func(c Change) bool { return c.touches(field) })
}

// Rewrites tells whether a field is still there in the outcome, and differs.
func (o Outcome) Rewrites(field Field) bool {
	return slices.ContainsFunc(o.Changes, func(c Change) bool {
		if !c.touches(field) {
			return false
		}
		if len(c.Path) > len(field.Path) {
			return true
		}
		to, _ := field.Path[len(c.Path):].Get(c.To)
		return to != nil
	})
}

// Compare returns the deepest fields in which two renders differ, in the order of the first.
func Compare(first, second []manifest.Object) []Change {
	var changes []Change
	partners := Pair(first, second)
	for i, object := range first {
		if partners[i] < 0 {
			changes = append(changes, Change{Object: object, From: object.Data})
			continue
		}
		for _, d := range manifest.Differences(nil, object.Data, second[partners[i]].Data) {
			changes = append(changes, Change{object, d.Path, d.From, d.To})
		}
	}
	for i, object := range second {
		if !slices.Contains(partners, i) {
			changes = append(changes, Change{Object: object, To: object.Data})
		}
	}
	return changes
}

// Pair returns, for each object of the first render, its place in the second, or -1. A value may change an object's
// name, as when that holds a checksum. So what is left after pairing by name is paired by kind and file.
func Pair(first, second []manifest.Object) []int {
	partners := slices.Repeat([]int{-1}, len(first))
	taken := make([]bool, len(second))
	pairBy := func(key func(manifest.Object) manifest.Ref, fits func(a, b string) bool) {
		free, wanting := map[manifest.Ref][]int{}, map[manifest.Ref][]int{}
		for j, object := range second {
			if !taken[j] {
				free[key(object)] = append(free[key(object)], j)
			}
		}
		for i, object := range first {
			if partners[i] < 0 {
				wanting[key(object)] = append(wanting[key(object)], i)
			}
		}
		for group, places := range wanting {
			for i, j := range pairWithin(first, second, places, free[group]) {
				if fits(first[i].Ref().Name, second[j].Ref().Name) {
					partners[i], taken[j] = j, true
				}
			}
		}
	}
	anyNames := func(_, _ string) bool { return true }
	pairBy(manifest.Object.Ref, anyNames)
	pairBy(func(o manifest.Object) manifest.Ref { return manifest.Ref{Kind: o.Ref().Kind, Name: fileOf(o)} }, anyNames)
	// The file of an object that kustomize gave a prefix or a suffix is not known.
	pairBy(func(o manifest.Object) manifest.Ref { return manifest.Ref{Kind: o.Ref().Kind} }, func(a, b string) bool {
		return strings.Contains(a, b) || strings.Contains(b, a)
	})
	return partners
}

// fileOf names an object's file, as far as that takes no further render.
func fileOf(object manifest.Object) string {
	if costly, is := object.Origin.(interface{ Roughly() manifest.Position }); is {
		return costly.Roughly().File
	}
	return object.Origin.Locate(nil).File
}

// pairWithin pairs objects of one kind and file. The names that are most alike go together first, since the order
// may follow the names.
func pairWithin(first, second []manifest.Object, places, free []int) map[int]int {
	type pair struct{ i, j, likeness, distance int }
	pairs := map[int]int{}
	// Likeness costs the square of the number of objects, and equally many most often keep their order.
	if len(places) == len(free) && (len(places) == 1 || len(places) > maxCompared) {
		for n, i := range places {
			pairs[i] = free[n]
		}
		return pairs
	}
	var all []pair
	for m, i := range places {
		name := first[i].Ref().Name
		for n, j := range free {
			all = append(all, pair{i, j, likeness(name, second[j].Ref().Name), max(m-n, n-m)})
		}
	}
	slices.SortStableFunc(all, func(a, b pair) int { return cmp.Or(b.likeness-a.likeness, a.distance-b.distance) })
	taken := map[int]bool{}
	for _, p := range all {
		if _, paired := pairs[p.i]; !paired && !taken[p.j] {
			pairs[p.i], taken[p.j] = p.j, true
		}
	}
	return pairs
}

const maxCompared = 100

// likeness counts the words that two names have in common.
func likeness(a, b string) int {
	others := strings.Split(b, "-")
	return len(filter(strings.Split(a, "-"), func(word string) bool { return slices.Contains(others, word) }))
}

// Equal tells whether two trials gave the same objects.
func (o Outcome) Equal(other Outcome) bool {
	return slices.EqualFunc(o.Changes, other.Changes, func(a, b Change) bool {
		return slices.Equal(a.Path, b.Path) && reflect.DeepEqual(a.From, b.From) && reflect.DeepEqual(a.To, b.To)
	})
}
