package experiment

import (
	"maps"
	"reflect"
	"slices"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
)

// leaf is a supplied value that is not a map with keys. A list counts as one.
type leaf struct {
	reader *render.Values
	path   manifest.Path
	value  any
}

func leavesOf(reader *render.Values, at manifest.Path, value any) []leaf {
	fields, isMap := value.(map[string]any)
	if _, known := at.Get(reader.Defaults); len(fields) == 0 && (!isMap || !known) && len(at) > 0 {
		return []leaf{{reader, at, value}}
	}
	var leaves []leaf
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		leaves = append(leaves, leavesOf(reader, at.Key(key), fields[key])...)
	}
	return leaves
}

// candidate is what a trial changes as one: a value, or one key in all the items of a list. So a long list costs
// no more renders than a short one.
type candidate []leaf

// itemKeys returns a candidate for each key in the items of the candidate's lists.
func (c candidate) itemKeys() []candidate {
	byKey := map[string]candidate{}
	for _, list := range c {
		items, _ := list.value.([]any)
		for i, item := range items {
			if fields, _ := item.(map[string]any); len(fields) == 0 {
				continue
			}
			at := list.path.Index(i)
			for _, l := range leavesOf(list.reader, at, item) {
				key := l.path[len(at):].String()
				byKey[key] = append(byKey[key], l)
			}
		}
	}
	var inner []candidate
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		inner = append(inner, byKey[key])
	}
	return inner
}

// isDefault is for a leaf in a list, which a user must copy whole to change one item.
func (l leaf) isDefault() bool {
	standard, known := l.path.Get(l.reader.Defaults)
	return known && reflect.DeepEqual(standard, l.value)
}
