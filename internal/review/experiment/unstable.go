package experiment

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

const (
	codeUnstable = "unstable-output"
	unstableHint = "Argo CD will find the app out of sync after each render; give a fixed value"
)

// Unstable reports the fields in which two renders of one app differ.
func Unstable(first, second []manifest.Object) []validate.Finding {
	if !slices.EqualFunc(first, second, func(a, b manifest.Object) bool { return a.Ref().Kind == b.Ref().Kind }) {
		return []validate.Finding{{Severity: validate.Warning, Code: codeUnstable, Hint: unstableHint,
			Message: fmt.Sprintf("two renders gave different sets of objects, %d and %d", len(first), len(second))}}
	}
	var findings []validate.Finding
	for i, object := range first {
		ref := object.Ref()
		if ref.Name != second[i].Ref().Name {
			ref.Name = ""
		}
		for _, path := range Differences(object.Data, second[i].Data, nil) {
			at := object.Origin.Locate(path)
			findings = append(findings, validate.Finding{
				Severity: validate.Warning, Code: codeUnstable, Object: &ref, Path: path.String(), File: at.File, Line: at.Line,
				Message: "differs between two renders", Hint: unstableHint,
			})
		}
	}
	return findings
}

// Differences returns the deepest paths that both values have and at which they differ.
func Differences(a, b any, at manifest.Path) []manifest.Path {
	if reflect.DeepEqual(a, b) {
		return nil
	}
	var paths []manifest.Path
	switch a := a.(type) {
	case map[string]any:
		other, _ := b.(map[string]any)
		if keys := slices.Sorted(maps.Keys(a)); slices.Equal(keys, slices.Sorted(maps.Keys(other))) {
			for _, key := range keys {
				paths = append(paths, Differences(a[key], other[key], at.Key(key))...)
			}
		}
	case []any:
		if other, _ := b.([]any); len(other) == len(a) {
			for i := range a {
				paths = append(paths, Differences(a[i], other[i], at.Index(i))...)
			}
		}
	}
	if paths == nil {
		return []manifest.Path{at}
	}
	return paths
}
