package experiment

import (
	"fmt"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

const (
	unstableHint = "Argo CD will find the app out of sync after each render; give a fixed value"
)

// Unstable reports the fields in which two renders of one app differ.
func Unstable(first, second []manifest.Object) []finding.Finding {
	if !slices.EqualFunc(first, second, func(a, b manifest.Object) bool { return a.Ref().Kind == b.Ref().Kind }) {
		return []finding.Finding{{Severity: finding.Warning, Code: finding.UnstableOutput, Hint: unstableHint,
			Message: fmt.Sprintf("two renders gave different sets of objects, %d and %d", len(first), len(second))}}
	}
	var findings []finding.Finding
	for i, object := range first {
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
