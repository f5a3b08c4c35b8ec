package tree

import (
	"maps"
	"reflect"
	"slices"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Difference is one field that differs between two values. From or To is nil where the field is absent.
type Difference struct {
	Path     manifest.Path
	From, To any
}

// Differences returns the innermost fields that differ between two values at a path, keys in their order.
// A list whose length has changed is one difference, since no item is then surely the one that it was.
func Differences(at manifest.Path, from, to any) []Difference {
	if reflect.DeepEqual(from, to) {
		return nil
	}
	var found []Difference
	if Map(from) != nil && Map(to) != nil {
		for _, key := range Keys(Map(from), Map(to)) {
			found = append(found, Differences(at.Key(key), Get(from, key), Get(to, key))...)
		}
	}
	if old, items := List(from), List(to); len(old) == len(items) {
		for i := range items {
			found = append(found, Differences(at.Index(i), old[i], items[i])...)
		}
	}
	if found == nil {
		return []Difference{{Path: at, From: from, To: to}}
	}
	return found
}

// Keys returns the keys of both maps, sorted.
func Keys[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
