package experiment

import (
	"maps"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
)

// overrides changes some leaves. Values are merged by key, so a change inside a list replaces the whole list.
func overrides(leaves []leaf, change func(leaf) render.Override) []render.Override {
	var all []render.Override
	for _, l := range leaves {
		own, depth := change(l), l.firstIndex()
		if depth < 0 {
			all = append(all, own)
			continue
		}
		list := l.path[:depth]
		i := slices.IndexFunc(all, func(o render.Override) bool { return o.Reader == own.Reader && slices.Equal(o.Path, list) })
		if i < 0 {
			items, _ := list.Get(l.reader.Supplied)
			i, all = len(all), append(all, render.Override{Reader: own.Reader, Path: list, Value: items})
		}
		all[i].Value = edited(all[i].Value, l.path[depth:], own)
	}
	return all
}

func (l leaf) firstIndex() int {
	return slices.IndexFunc(l.path, func(step manifest.Step) bool { return step.IsIndex })
}

// edited returns a copy of value with the change made at path. A removal takes along the maps that it leaves empty.
func edited(value any, path manifest.Path, change render.Override) any {
	if len(path) == 0 {
		return change.Value
	}
	step := path[0]
	if step.IsIndex {
		items := slices.Clone(value.([]any))
		items[step.Index] = edited(items[step.Index], path[1:], change)
		return items
	}
	fields := maps.Clone(value.(map[string]any))
	fields[step.Key] = edited(fields[step.Key], path[1:], change)
	if left, isMap := fields[step.Key].(map[string]any); change.Remove && (len(path) == 1 || isMap && len(left) == 0) {
		delete(fields, step.Key)
	}
	return fields
}

func (l leaf) altered() render.Override {
	return render.Override{Reader: l.reader.Reader, Path: l.path, Value: alter(l.value)}
}

func (l leaf) takenBack() render.Override {
	standard, _ := l.path.Get(l.reader.Defaults)
	// A null default is not a null that the user gives, which removes the key. No default shows through a list.
	return render.Override{Reader: l.reader.Reader, Path: l.path, Value: standard, Remove: standard == nil || l.firstIndex() >= 0}
}

// alter keeps a value's type and form, so that a template that parses it goes on working.
func alter(value any) any {
	switch value := value.(type) {
	case bool:
		return !value
	case int64:
		return value + 1
	case float64:
		return value + 1
	case string:
		shifted := strings.Map(func(r rune) rune {
			switch {
			case r == 'z' || r == 'Z' || r == '9':
				return r - 1
			case 'a' <= r && r < 'z' || 'A' <= r && r < 'Z' || '0' <= r && r < '9':
				return r + 1
			}
			return r
		}, value)
		if shifted == value {
			shifted += "x"
		}
		return shifted
	case []any:
		if len(value) == 0 {
			return []any{"x"}
		}
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = alter(item)
		}
		return items
	case map[string]any:
		if len(value) == 0 {
			return map[string]any{"x": "x"}
		}
		fields := map[string]any{}
		for key, inner := range value {
			fields[key] = alter(inner)
		}
		return fields
	}
	return "x"
}
