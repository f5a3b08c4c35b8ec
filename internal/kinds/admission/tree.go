package admission

import (
	"slices"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// get returns the value under the nested keys, or nil.
func get(value any, keys ...string) any {
	found, _ := manifest.Keys(keys...).Get(value)
	return found
}

func object(value any, keys ...string) map[string]any {
	fields, _ := get(value, keys...).(map[string]any)
	return fields
}

func list(value any, keys ...string) []any {
	items, _ := get(value, keys...).([]any)
	return items
}

func text(value any, keys ...string) string {
	found, _ := get(value, keys...).(string)
	return found
}

// blank tells whether a value is absent, empty, false or zero.
func blank(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return value == nil || value == "" || value == false || value == int64(0)
}

// place is the keys that lead to a value. A list's items share the list's place.
type place []string

// up returns the key that many levels above the value; up(0) is its own.
func (p place) up(levels int) string {
	if levels >= len(p) {
		return ""
	}
	return p[len(p)-1-levels]
}

// name returns parent.key, which is enough to tell most fields of an API apart.
func (p place) name() string {
	return p.up(1) + "." + p.up(0)
}

// rewrite returns a deep copy of value in which edit has replaced every value, innermost first.
// A key whose value is or becomes nil is left out.
func rewrite(at place, value any, edit func(place, any) any) any {
	switch original := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(original))
		for key, field := range original {
			if field = rewrite(append(slices.Clip(at), key), field, edit); field != nil {
				fields[key] = field
			}
		}
		value = fields
	case []any:
		items := make([]any, len(original))
		for i, item := range original {
			items[i] = rewrite(at, item, edit)
		}
		value = items
	case float64:
		if whole := int64(original); float64(whole) == original {
			value = whole
		}
	}
	return edit(at, value)
}

// pair is the old and the new copy of one part of an object. Rules strike out of it what may change.
type pair struct{ old, new map[string]any }

func (p pair) in(keys ...string) pair {
	return pair{object(p.old, keys...), object(p.new, keys...)}
}

// items pairs the items of a list, unless its length has changed.
func (p pair) items(key string) []pair {
	old, items := list(p.old, key), list(p.new, key)
	if len(old) != len(items) {
		return nil
	}
	pairs := make([]pair, len(items))
	for i := range items {
		pairs[i] = pair{object(old[i]), object(items[i])}
	}
	return pairs
}

func (p pair) allow(keys ...string) {
	for _, key := range keys {
		delete(p.old, key)
		delete(p.new, key)
	}
}

// allowHollow strikes out a block that holds nothing on either side.
func (p pair) allowHollow(key string) {
	if blank(p.old[key]) && blank(p.new[key]) {
		p.allow(key)
	}
}
