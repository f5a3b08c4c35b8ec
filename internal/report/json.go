package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

// jsonSummary adds what validate.Summary cannot hold, since that must stay comparable.
type jsonSummary struct {
	validate.Summary
	UncheckedKinds validate.KindCounts `json:"uncheckedKinds,omitempty"`
}

// jsonApp hides the App's own summary. It repeats the fields before that, so that they still come first.
type jsonApp struct {
	Name    string      `json:"name"`
	Parent  string      `json:"parent,omitempty"`
	Summary jsonSummary `json:"summary"`
	App
}

// writeJSON writes the form that docs/report.schema.json describes.
func writeJSON(w io.Writer, r Report) error {
	var apps []jsonApp
	for _, app := range r.Apps {
		apps = append(apps, jsonApp{app.Name, app.Parent, jsonSummary{app.Summary, app.UncheckedKinds}, app})
	}
	return Encode(w, struct {
		Version  int               `json:"version"`
		Failed   bool              `json:"failed"`
		Summary  jsonSummary       `json:"summary"`
		Findings []finding.Finding `json:"findings"`
		Apps     []jsonApp         `json:"apps,omitempty"`
		Ignored  int               `json:"ignored,omitempty"`
		Unread   []string          `json:"unread,omitempty"`
		Loosened []string          `json:"loosened,omitempty"`
		Notes    []string          `json:"notes,omitempty"`
		Clouds   []Cloud           `json:"clouds,omitempty"`
	}{
		1, r.Failed, jsonSummary{r.Summary, r.UncheckedKinds}, r.Findings, apps, r.Ignored,
		r.Unread, r.Loosened, r.Footnotes, r.Clouds,
	})
}

// Encode writes a value as indented JSON that is safe in a log.
func Encode(w io.Writer, value any) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	return writeEscaped(w, text.String(), func(r rune) string { return fmt.Sprintf(`\u%04x`, r) })
}
