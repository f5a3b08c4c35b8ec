package experiment

import (
	"fmt"
	"maps"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/sys/suggest"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

// reporter words the findings about one reader's unused leaves, with one for a block where one cause fits them all.
type reporter struct {
	*render.Values
	unused map[string]bool
}

func (r reporter) within(at manifest.Path, value any) []validate.Finding {
	if r.unused[at.String()] {
		return r.finding(at, "no output depends on this value", r.misspelling(at))
	}
	var inner []validate.Finding
	if items, isList := value.([]any); isList {
		for i, item := range items {
			inner = append(inner, r.within(at.Index(i), item)...)
		}
		return inner
	}
	fields, _ := value.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		inner = append(inner, r.within(at.Key(key), fields[key])...)
	}
	if len(inner) == 0 || len(at) == 0 {
		return inner
	}
	off, unused, used := r.offSwitch(at), 0, 0
	for _, l := range leavesOf(r.Values, at, value) {
		if r.unused[l.path.String()] {
			unused++
		} else if l.path.String() != off.String() {
			used++
		}
	}
	block := "no output depends on the value in this block"
	if unused > 1 {
		block = fmt.Sprintf("no output depends on the %d values in this block", unused)
	}
	_, known := at.Get(r.Defaults)
	last := at[len(at)-1]
	misspelt := slices.ContainsFunc(inner, func(f validate.Finding) bool { return f.Hint != "" })
	switch {
	case off != nil && (used == 0 || unused > 1) && (unused > 1 || !misspelt):
		return r.finding(at, block, off.String()+" switches it off")
	case used > 0 || off != nil:
	case !known && !last.IsIndex && (r.misspelling(at) != "" || !slices.Contains(r.Words, last.Key)):
		return r.finding(at, block, r.misspelling(at))
	case len(inner) > 1 && !misspelt:
		return r.finding(at, block, "")
	}
	return inner
}

func (r reporter) finding(at manifest.Path, message, hint string) []validate.Finding {
	position := r.Origin.Locate(at)
	return []validate.Finding{{
		Severity: validate.Warning, Code: "unused-value", Path: at.String(), Message: message, Hint: hint, File: position.File, Line: position.Line,
	}}
}

// offSwitch returns the key that, by its name and value, turns a block off.
func (r reporter) offSwitch(block manifest.Path) manifest.Path {
	for _, key := range []string{"enabled", "enable", "create", "install", "disabled"} {
		path := block.Key(key)
		value, supplied := path.Get(r.Supplied)
		if !supplied {
			value, _ = path.Get(r.Defaults)
		}
		if value == (key == "disabled") && !r.unused[path.String()] {
			return path
		}
	}
	return nil
}

// misspelling returns a hint if the reader does not know a key, and knows one that may have been meant.
func (r reporter) misspelling(at manifest.Path) string {
	key := at[len(at)-1].Key
	parent, _ := at[:len(at)-1].Get(r.Defaults)
	siblings, _ := parent.(map[string]any)
	if _, known := siblings[key]; known {
		return ""
	}
	if near := suggest.Nearest(key, slices.Collect(maps.Keys(siblings))); near != "" {
		return "did you mean " + near + "?"
	}
	// A key that slipped by one level.
	var elsewhere []manifest.Path
	manifest.Walk(r.Defaults, func(path manifest.Path, _ any) {
		up := len(path) == len(at)-1 && len(path) > 0 && slices.Equal(path[:len(path)-1], at[:len(path)-1])
		down := len(path) == len(at)+1 && slices.Equal(path[:len(at)-1], at[:len(at)-1])
		if (up || down) && path[len(path)-1].Key == key {
			elsewhere = append(elsewhere, path)
		}
	})
	if len(elsewhere) == 1 {
		return "did you mean " + elsewhere[0].String() + "?"
	}
	if near := suggest.Nearest(key, r.Words); near != "" && !slices.Contains(r.Words, key) {
		return "did you mean " + near + "?"
	}
	return ""
}
