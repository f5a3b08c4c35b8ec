package manifest

import (
	"cmp"
	"slices"
	"strings"
)

// Pair returns, for each object of one render, its place in a second, or -1. A value may change an object's
// name, as when that holds a checksum. So what is left after pairing by name is paired by kind and file.
func Pair(first, second []Object) []int {
	partners := slices.Repeat([]int{-1}, len(first))
	taken := make([]bool, len(second))
	pairBy := func(key func(Object) Ref, fits func(a, b string) bool) {
		free, wanting := map[Ref][]int{}, map[Ref][]int{}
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
	pairBy(Object.Ref, anyNames)
	pairBy(func(o Object) Ref { return Ref{Kind: o.Ref().Kind, Name: fileOf(o)} }, anyNames)
	// The file of an object that kustomize gave a prefix or a suffix is not known.
	pairBy(func(o Object) Ref { return Ref{Kind: o.Ref().Kind} }, func(a, b string) bool {
		return strings.Contains(a, b) || strings.Contains(b, a)
	})
	return partners
}

// fileOf names an object's file, as far as that takes no further render.
func fileOf(object Object) string { return Roughly(object.Origin, nil).File }

// pairWithin pairs objects of one kind and file. The names that are most alike go together first, since the order
// may follow the names.
func pairWithin(first, second []Object, places, free []int) map[int]int {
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
	return len(slices.DeleteFunc(strings.Split(a, "-"), func(word string) bool { return !slices.Contains(others, word) }))
}
