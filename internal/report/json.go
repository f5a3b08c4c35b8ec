package report

import (
	"encoding/json"
	"io"

	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

// writeJSON writes the form that docs/report.schema.json describes.
func writeJSON(w io.Writer, r Report) error {
	return encode(w, struct {
		Version  int                `json:"version"`
		Failed   bool               `json:"failed"`
		Summary  validate.Summary   `json:"summary"`
		Findings []validate.Finding `json:"findings"`
		Apps     []App              `json:"apps,omitempty"`
		Ignored  int                `json:"ignored,omitempty"`
	}{1, r.Failed, r.Summary, r.Findings, r.Apps, r.Ignored})
}

func encode(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
