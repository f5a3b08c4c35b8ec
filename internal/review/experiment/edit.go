package experiment

import (
	"maps"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lists"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Edit gives a value other data, or takes it away.
type Edit struct {
	Value
	To     any
	Remove bool
}

// Trial is the edits of one render.
type Trial []Edit

// Altered gives the value other data of the same type and form.
func (v Value) Altered() Edit { return Edit{Value: v, To: alter(v.Data)} }

// TakenBack is as if the user had not given the value.
func (v Value) TakenBack() Edit {
	standard := tree.At(v.Reader.Defaults, v.Key)
	// A null default is not a null that the user gives, which removes the key. No default shows through a list.
	return Edit{Value: v, To: standard, Remove: standard == nil || v.list() != nil}
}

// variants returns ways to change a value, the most telling first. A template may refuse some, as when it parses
// a version, and ignore others, as when it asks only whether the value is set.
func (v Value) variants() []Edit {
	variants := []Edit{v.Altered()}
	add := func(others ...any) {
		for _, other := range others {
			variants = append(variants, Edit{Value: v, To: other})
		}
	}
	switch data := v.Data.(type) {
	case bool:
		return variants
	case string:
		add(shiftLast(data))
	case float64:
		add(data-1, 0.0)
	case int64:
		add(data-1, int64(0))
	}
	if v.IsEmpty() {
		item := map[string]any{"name": "x"}
		add(item, []any{item}, []any{"x"}, int64(1))
		return variants
	}
	if back := v.TakenBack(); !sameData(back.To, v.Data) {
		variants = append(variants, back)
	}
	if _, isText := v.Data.(string); isText {
		add("")
	}
	return append(variants, Edit{Value: v, Remove: true})
}

// Vary returns the outcome of the first edit of a value that renders and has an effect. If there is none, the outcome
// has no changes, and has an error if some edit made the render fail.
func (s *Subject) Vary(v Value) (failed Outcome) {
	for _, edit := range v.variants() {
		outcome := s.Try(edit)
		if outcome.Err == nil && outcome.Differs() {
			return outcome
		}
		// An empty value has no known type, so most of its variants are bound to be refused.
		if failed.Err == nil && failed.Undone == nil && (!v.IsEmpty() || outcome.Err == nil) {
			failed = outcome
		}
	}
	return failed
}

// overrides returns the trial as the engines take it. Values are merged by key, so an edit inside a list replaces
// the whole list.
func (t Trial) overrides() []values.Override {
	var all []values.Override
	// An item that is removed moves those after it, so the last goes first.
	for _, edit := range slices.Backward(t) {
		reader, list := edit.Reader.Reader, edit.list()
		if list == nil {
			all = append(all, values.Override{Reader: reader, Path: edit.Key, Value: edit.To, Remove: edit.Remove})
			continue
		}
		i := slices.IndexFunc(all, func(o values.Override) bool {
			return o.Reader == reader && slices.Equal(o.Path, list)
		})
		if i < 0 {
			i = len(all)
			all = append(all, values.Override{Reader: reader, Path: list, Value: edit.Reader.At(list).Data})
		}
		all[i].Value = edit.applied(all[i].Value, edit.Key[len(list):])
	}
	slices.Reverse(all)
	return all
}

// applied returns a copy of data with the edit made at a path. A removal takes along the maps that it leaves empty.
func (e Edit) applied(data any, at manifest.Path) any {
	if len(at) == 0 {
		return e.To
	}
	step, isLast := at[0], len(at) == 1
	if step.IsIndex {
		items, _ := data.([]any)
		switch items = slices.Clone(items); {
		case step.Index >= len(items):
		case e.Remove && isLast:
			items = slices.Delete(items, step.Index, step.Index+1)
		default:
			items[step.Index] = e.applied(items[step.Index], at[1:])
		}
		return items
	}
	fields := map[string]any{}
	maps.Copy(fields, tree.Map(data))
	fields[step.Key] = e.applied(fields[step.Key], at[1:])
	if left, isMap := fields[step.Key].(map[string]any); e.Remove && (isLast || isMap && len(left) == 0) {
		delete(fields, step.Key)
	}
	return fields
}

// alter keeps a value's type and form, so that a template that parses it goes on working.
func alter(data any) any {
	switch data := data.(type) {
	case bool:
		return !data
	case int64:
		return data + 1
	case float64:
		return data + 1
	case string:
		return shiftText(data)
	case []any:
		if len(data) == 0 {
			return []any{"x"}
		}
		return lists.Map(data, alter)
	case map[string]any:
		if len(data) == 0 {
			return map[string]any{"x": "x"}
		}
		fields := map[string]any{}
		for key, inner := range data {
			fields[key] = alter(inner)
		}
		return fields
	}
	return "x"
}

// shiftText replaces each letter and digit by its neighbour. It spares template actions, which a chart may run.
func shiftText(text string) string {
	var shifted strings.Builder
	for rest := text; rest != ""; {
		plain, action, opens := strings.Cut(rest, "{{")
		shifted.WriteString(strings.Map(neighbour, plain))
		action, after, closes := strings.Cut(action, "}}")
		if opens {
			shifted.WriteString("{{" + action)
		}
		if closes {
			shifted.WriteString("}}")
		}
		rest = after
	}
	if shifted.String() == text {
		return text + "x"
	}
	return shifted.String()
}

// shiftLast changes as little as it can: the last digit or, if there is none, the end.
func shiftLast(text string) string {
	i := strings.LastIndexAny(text, "0123456789")
	if i < 0 {
		return text + "x"
	}
	return text[:i] + string(neighbour(rune(text[i]))) + text[i+1:]
}

func neighbour(r rune) rune {
	switch {
	case r == 'z' || r == 'Z' || r == '9':
		return r - 1
	case 'a' <= r && r < 'z' || 'A' <= r && r < 'Z' || '0' <= r && r < '9':
		return r + 1
	}
	return r
}
