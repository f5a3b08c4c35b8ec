// Package lint finds input that does nothing, and output that nobody can have meant. All of it renders without an
// error and passes every schema, so these are warnings of `cmp check` alone.
package lint

import (
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/engine/helm"
	"github.com/argocdcmp/argocd-cmp/internal/engine/probe"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/review/experiment"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lists"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Warnings examines one source of an app.
func Warnings(s *experiment.Subject) []finding.Finding {
	return slices.Concat(
		unusedPatches(s),
		unusedImages(s),
		unusedFiles(s),
		inertMarkup(s),
		suspiciousValues(s),
		claimLabels(s),
		chartNamespaces(s),
	)
}

func warning(code finding.Code, at manifest.Position, message, hint string) finding.Finding {
	return finding.Finding{
		Severity: finding.Warning, Code: code, File: at.File, Line: at.Line, Message: message, Hint: hint,
	}
}

// ownKustomizations leaves out those of other repositories and revisions, which no change here can fix.
func ownKustomizations(s *experiment.Subject) []probe.Kustomization {
	return lists.Filter(s.Kustomizations, func(k probe.Kustomization) bool { return !experiment.IsPulled(k.Display) })
}

// eachString visits the strings of an object.
func eachString(object manifest.Object, visit func(at manifest.Path, text string)) {
	manifest.Walk(object.Data, func(at manifest.Path, value any) {
		if text, isText := value.(string); isText {
			visit(at, text)
		}
	})
}

// build returns the app's objects with some edits in force. Its charts are not rendered again.
func build(s *experiment.Subject, edited probe.Edits) ([]manifest.Object, error) {
	charts := map[string][]helm.Document{}
	for _, release := range s.Releases {
		charts[release.Key()] = release.Documents
	}
	again, err := s.Again(probe.Probe{Edited: edited, Ready: charts})
	return again.Objects, err
}
