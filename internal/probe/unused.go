// Package probe finds, by rendering again, what no schema can: values without effect, and output that changes
// by itself.
package probe

import (
	"maps"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

// Render renders an app repeatably, with some values replaced.
type Render func([]render.Override) ([]manifest.Object, error)

// leaf is a supplied value that is not a map with keys. A list counts as one.
type leaf struct {
	reader *render.Values
	path   manifest.Path
	value  any
}

// Unused reports the supplied values that baseline, a repeatable render, does not depend on. A value is unused only if
// neither altering it nor taking it back makes a difference: a template may ask only whether it is set.
func Unused(baseline render.Result, again Render) []validate.Finding {
	var leaves []leaf
	for i := range baseline.Values {
		leaves = append(leaves, leavesOf(&baseline.Values[i], nil, baseline.Values[i].Supplied)...)
	}
	open := make([]int, len(leaves))
	for i := range open {
		open[i] = i
	}
	before := newOutput(baseline.Objects)
	for _, change := range []func(leaf) render.Override{leaf.altered, leaf.takenBack} {
		open = withoutEffect(open, func(changed []int) effect {
			overrides := make([]render.Override, len(changed))
			for i, candidate := range changed {
				overrides[i] = change(leaves[candidate])
			}
			objects, err := again(overrides)
			if err != nil {
				return effect{failed: true, differs: true}
			}
			return before.compare(objects)
		})
	}
	var findings []validate.Finding
	for i := range baseline.Values {
		r := reporter{Values: &baseline.Values[i], unused: map[string]bool{}}
		for _, candidate := range open {
			if leaves[candidate].reader == r.Values {
				r.unused[leaves[candidate].path.String()] = true
			}
		}
		findings = append(findings, r.within(nil, r.Supplied)...)
	}
	return findings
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

func (l leaf) altered() render.Override {
	return render.Override{Reader: l.reader.Reader, Path: l.path, Value: alter(l.value)}
}

func (l leaf) takenBack() render.Override {
	standard, known := l.path.Get(l.reader.Defaults)
	// A null default is not a null that the user gives, which removes the key.
	return render.Override{Reader: l.reader.Reader, Path: l.path, Value: standard, Remove: !known || standard == nil}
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
