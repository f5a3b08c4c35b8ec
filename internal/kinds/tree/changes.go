package tree

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Change is a difference as a reader wants it. Its Path has the indexes of the new value, except for an item that
// only the old one has.
type Change struct {
	manifest.Difference
	// Name is the path with a list item's key in place of its index, as in containers[name=web].image.
	Name string
	// Reordered is set for a list whose items have changed places. From and To then list their keys.
	Reordered bool
}

// Changes is [manifest.Differences] for people. Where a webhook compares lists index by index, this matches their
// items by their keys or else by their content, so that one new item is one change. A null counts as absent.
func Changes(at manifest.Path, from, to any) []Change {
	return changes(Change{Difference: manifest.Difference{Path: at, From: from, To: to}, Name: at.String()})
}

func changes(whole Change) []Change {
	if reflect.DeepEqual(whole.From, whole.To) {
		return nil
	}
	oldItems, wasList := whole.From.([]any)
	items, isList := whole.To.([]any)
	switch {
	case wasList && isList:
		return listChanges(whole, oldItems, items)
	case Map(whole.From) != nil && Map(whole.To) != nil, isOpened(whole):
		var found []Change
		for _, key := range manifest.KeysOf(Map(whole.From), Map(whole.To)) {
			found = append(found, changes(whole.field(key))...)
		}
		return found
	}
	return []Change{whole}
}

// isOpened tells whether a map that comes or goes is better shown key by key: a set of labels, say, or a map that
// only leads to one field.
func isOpened(whole Change) bool {
	if whole.From != nil && whole.To != nil {
		return false
	}
	size := len(Map(whole.From)) + len(Map(whole.To))
	if size == 0 || len(whole.Path) == 0 {
		return size > 0
	}
	last := whole.Path[len(whole.Path)-1]
	isSet := slices.Contains([]string{"labels", "annotations", "data", "stringData"}, last.Key)
	return !last.IsIndex && (size == 1 || isSet)
}

func (c Change) field(key string) Change {
	step := manifest.Keys(key).String()
	if c.Name != "" && !strings.HasPrefix(step, "[") {
		step = "." + step
	}
	inner := manifest.Difference{Path: c.Path.Key(key), From: Get(c.From, key), To: Get(c.To, key)}
	return Change{Difference: inner, Name: c.Name + step}
}

func (c Change) item(index int, key string, from, to any) Change {
	inner := manifest.Difference{Path: c.Path.Index(index), From: from, To: to}
	return Change{Difference: inner, Name: c.Name + "[" + key + "]"}
}

// itemKeys are the fields that may tell a list's items apart, the likeliest first.
func itemKeys() []string {
	return []string{
		"name", "mountPath", "path", "containerPort", "port", "key", "id", "host", "ip", "cidr", "component",
		"topologyKey", "driver", "type",
	}
}

func listChanges(whole Change, oldItems, items []any) []Change {
	for _, field := range itemKeys() {
		oldKeys, wasKeyed := keysBy(field, oldItems)
		keys, isKeyed := keysBy(field, items)
		// Where no key stays, an item more likely has a new address, say, than that all are other items.
		anyStays := slices.ContainsFunc(keys, func(key string) bool { return slices.Contains(oldKeys, key) })
		if wasKeyed && isKeyed && (anyStays || field == "name" || len(keys) != len(oldKeys)) {
			return keyedChanges(whole, oldKeys, keys)
		}
	}
	return alignedChanges(whole, oldItems, items)
}

// keysBy returns field=value for each item, if all have that field and no two have the same value in it.
func keysBy(field string, items []any) ([]string, bool) {
	keys, seen := make([]string, len(items)), map[string]bool{}
	for i, item := range items {
		switch value := Get(item, field).(type) {
		case string, int64:
			keys[i] = fmt.Sprint(field, "=", value)
		}
		if keys[i] == "" || seen[keys[i]] {
			return nil, false
		}
		seen[keys[i]] = true
	}
	return keys, true
}

func keyedChanges(whole Change, oldKeys, keys []string) []Change {
	oldItems, items := List(whole.From), List(whole.To)
	var found []Change
	var oldOrder, order []any
	for i, key := range oldKeys {
		if slices.Contains(keys, key) {
			oldOrder = append(oldOrder, key)
		} else {
			found = append(found, whole.item(i, key, oldItems[i], nil))
		}
	}
	for i, key := range keys {
		var old any
		if j := slices.Index(oldKeys, key); j >= 0 {
			old, order = oldItems[j], append(order, key)
		}
		found = append(found, changes(whole.item(i, key, old, items[i]))...)
	}
	// The order matters to init containers and to variables, and it is enough to restart a pod.
	if !slices.Equal(oldOrder, order) {
		whole.From, whole.To, whole.Reordered = oldOrder, order, true
		found = append(found, whole)
	}
	return found
}

// alignedChanges leaves out the items that stay, and pairs those between them in their order.
func alignedChanges(whole Change, oldItems, items []any) []Change {
	var found []Change
	for _, gap := range lcs.DiffLines(spell(oldItems), spell(items)) {
		gone, come := oldItems[gap.Start:gap.End], items[gap.ReplStart:gap.ReplEnd]
		for i := range max(len(gone), len(come)) {
			index, from, to := gap.Start+i, At(gone, manifest.Path{}.Index(i)), At(come, manifest.Path{}.Index(i))
			if i < len(come) {
				index = gap.ReplStart + i
			}
			if from == nil && to == nil {
				// An item that is null would otherwise come or go unseen.
				return []Change{whole}
			}
			found = append(found, changes(whole.item(index, strconv.Itoa(index), from, to))...)
		}
	}
	return found
}

// spell gives each item a text that only an equal item has.
func spell(items []any) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fmt.Sprintf("%#v", item)
	}
	return texts
}
