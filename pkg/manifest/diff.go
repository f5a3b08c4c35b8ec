package manifest

import (
	"maps"
	"reflect"
	"slices"
)

// Difference is one field that differs between two values. From or To is nil where the field is absent.
type Difference struct {
	Path     Path
	From, To any
}

// Differences returns the innermost fields that differ between two values at a path, keys in their order.
// A list whose length has changed is one difference, since no item is then surely the one that it was.
func Differences(at Path, from, to any) []Difference {
	if reflect.DeepEqual(from, to) {
		return nil
	}
	var found []Difference
	switch old := from.(type) {
	case map[string]any:
		if fields, _ := to.(map[string]any); old != nil && fields != nil {
			for _, key := range KeysOf(old, fields) {
				found = append(found, Differences(at.Key(key), old[key], fields[key])...)
			}
		}
	case []any:
		if items, _ := to.([]any); len(old) == len(items) {
			for i := range items {
				found = append(found, Differences(at.Index(i), old[i], items[i])...)
			}
		}
	}
	if found == nil {
		return []Difference{{Path: at, From: from, To: to}}
	}
	return found
}

// KeysOf returns the keys of both maps, sorted.
func KeysOf[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
