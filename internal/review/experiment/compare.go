package experiment

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Change is a field that differs between two renders. If its Path is empty, it is a whole object that came or went.
type Change struct {
	// Object is from the first render, unless only the second has it.
	Object manifest.Object
	manifest.Difference
}

// Field is a place in an object.
type Field struct {
	Object manifest.Ref
	Path   manifest.Path
}

// at tells whether the change lies at a field, within it, or around it, and whether the field is there afterwards.
func (c Change) at(field Field) (differs, remains bool) {
	switch {
	case c.Object.Ref() != field.Object:
	case field.Path.HasPrefix(c.Path):
		from, had := field.Path[len(c.Path):].Get(c.From)
		to, has := field.Path[len(c.Path):].Get(c.To)
		return len(c.Path) == len(field.Path) || had != has || !reflect.DeepEqual(from, to), to != nil
	case c.Path.HasPrefix(field.Path):
		return true, true
	}
	return false, false
}

// Touches tells whether a field differs in the outcome, if only because it is gone.
func (o Outcome) Touches(field Field) bool {
	return slices.ContainsFunc(o.Changes, func(c Change) bool {
		differs, _ := c.at(field)
		return differs
	})
}

// Rewrites tells whether a field is still there in the outcome, and differs.
func (o Outcome) Rewrites(field Field) bool {
	return slices.ContainsFunc(o.Changes, func(c Change) bool {
		differs, remains := c.at(field)
		return differs && remains
	})
}

// Compare returns the deepest fields in which two renders differ, in the order of the first.
func Compare(first, second []manifest.Object) []Change {
	var changes []Change
	partners := manifest.Pair(first, second)
	for i, object := range first {
		if partners[i] < 0 {
			changes = append(changes, Change{object, manifest.Difference{From: object.Data}})
			continue
		}
		for _, d := range manifest.Differences(nil, object.Data, second[partners[i]].Data) {
			changes = append(changes, Change{object, d})
		}
	}
	for i, object := range second {
		if !slices.Contains(partners, i) {
			changes = append(changes, Change{object, manifest.Difference{To: object.Data}})
		}
	}
	return changes
}

const unstableHint = "each render then changes what is deployed; give a fixed value"

// Unstable reports the fields in which two renders of one app differ.
func Unstable(first, second []manifest.Object) []finding.Finding {
	if !slices.EqualFunc(first, second, func(a, b manifest.Object) bool { return a.Ref().Kind == b.Ref().Kind }) {
		return []finding.Finding{{Severity: finding.Warning, Code: finding.UnstableOutput, Hint: unstableHint,
			Message: fmt.Sprintf("two renders gave different sets of objects, %d and %d", len(first), len(second))}}
	}
	var findings []finding.Finding
	for i, object := range first {
		if apply.Skipped(object) {
			continue
		}
		ref := object.Ref()
		if ref.Name != second[i].Ref().Name {
			ref.Name = ""
		}
		for _, difference := range manifest.Differences(nil, object.Data, second[i].Data) {
			path := difference.Path
			at := object.Origin.Locate(path)
			findings = append(findings, finding.Finding{
				Severity: finding.Warning, Code: finding.UnstableOutput, Object: &ref, Path: path,
				File: at.File, Line: at.Line,
				Message: "differs between two renders", Hint: unstableHint,
			})
		}
	}
	return findings
}
