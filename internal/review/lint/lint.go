// Package lint finds input that does nothing, and output that nobody can have meant. All of it renders without an
// error and passes every schema, so these are warnings of `cmp check` alone.
package lint

import (
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/engine/probe"
	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/review/experiment"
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

// ownKustomizations leaves out those of remote bases, which the user cannot fix.
func ownKustomizations(s *experiment.Subject) []probe.Kustomization {
	return slices.DeleteFunc(slices.Clone(s.Kustomizations), func(k probe.Kustomization) bool {
		return k.Workspace != s.Kustomizations[0].Workspace
	})
}

// text returns the string under some nested keys, or "".
func text(value any, keys ...string) string {
	found, _ := manifest.Keys(keys...).Get(value)
	text, _ := found.(string)
	return text
}

// eachString visits the strings of an object.
func eachString(object manifest.Object, visit func(at manifest.Path, text string)) {
	manifest.Walk(object.Data, func(at manifest.Path, value any) {
		if text, isText := value.(string); isText {
			visit(at, text)
		}
	})
}

// edits are changed copies of kustomizations, as a probe takes them.
type edits map[string]map[string]any

// of returns the copy of a kustomization that is to be changed.
func (e edits) of(k probe.Kustomization) map[string]any {
	if e[k.Display] == nil {
		e[k.Display] = values.Copy(k.Fields)
	}
	return e[k.Display]
}

// build returns the app's objects with the edits in force.
func (e edits) build(s *experiment.Subject) ([]manifest.Object, error) {
	again, err := s.Again(probe.Probe{Edited: e, Ready: s.Charts()})
	return again.Objects, err
}
