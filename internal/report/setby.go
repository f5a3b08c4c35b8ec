package report

import (
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// atValues moves each finding to the line of the value that set its field, since that is the line in the pull
// request. The hint then names the value, and the template that the finding was at.
func atValues(findings []finding.Finding) []finding.Finding {
	findings = slices.Clone(findings)
	for i, f := range findings {
		if f.SetBy == nil {
			continue
		}
		note := "set by " + f.SetBy.Key
		if f.SetBy.File == "" {
			note += " in " + f.SetBy.Setting
		} else {
			if template := (manifest.Position{File: f.File, Line: f.Line}); f.File != "" {
				note += " through " + template.String()
			}
			f.File, f.Line = f.SetBy.File, f.SetBy.Line
		}
		f.AddHint(note)
		f.SetBy = nil
		findings[i] = f
	}
	return findings
}
