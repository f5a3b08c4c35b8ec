package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

const (
	bold   = "1"
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
)

func (s Style) paint(color, text string) string {
	if !s.Color {
		return text
	}
	return "\x1b[" + color + "m" + text + "\x1b[0m"
}

func writeText(w io.Writer, r Report, style Style) error {
	color := green
	if r.Failed {
		color = red
	}
	lines := []string{style.paint(color, verdict(r))}
	for i, finding := range r.Findings {
		if i == style.Max && i > 0 {
			lines = append(lines, fmt.Sprintf("and %d more", len(r.Findings)-i))
			break
		}
		lines = append(lines, strings.ReplaceAll(style.line(finding), "\n", "\n    "))
	}
	lines = append(lines, appLines(r)...)
	_, err := io.WriteString(w, strings.Join(lines, "\n")+"\n")
	return err
}

func (s Style) line(f validate.Finding) string {
	var text string
	// A base serves many apps, so its file alone does not tell which of them is meant.
	if f.App != "" && (f.File == "" || f.App != "." && !strings.HasPrefix(f.File, f.App+"/")) {
		text = "[" + printable(f.App) + "] "
	}
	if f.File != "" {
		text += s.paint(bold, printable(manifest.Position{File: f.File, Line: f.Line}.String())) + ": "
	}
	if f.Severity == validate.Warning {
		text += s.paint(yellow, "warning") + ": "
	}
	return text + sentence(f)
}

func verdict(r Report) string {
	outcome := "passed"
	if r.Failed {
		outcome = "failed"
	}
	found := tally(r.Findings)
	switch {
	case len(r.Apps) > 0 && found == "":
		return fmt.Sprintf("check %s: %s", outcome, count(len(r.Apps), "app"))
	case len(r.Apps) > 0:
		return fmt.Sprintf("check %s: %s in %d of %s", outcome, found, appsAtFault(r.Findings), count(len(r.Apps), "app"))
	case found == "":
		return fmt.Sprintf("validation %s: %s", outcome, counts(r.Summary))
	}
	if n := objectsAtFault(r); n > 0 {
		return fmt.Sprintf("validation %s: %s in %d of %s", outcome, found, n, count(r.Summary.Objects, "object"))
	}
	return fmt.Sprintf("validation %s: %s; %s", outcome, found, counts(r.Summary))
}

func tally(findings []validate.Finding) string {
	found := map[validate.Severity]int{}
	for _, finding := range findings {
		found[finding.Severity]++
	}
	var parts []string
	for _, severity := range []validate.Severity{validate.Error, validate.Warning} {
		if found[severity] > 0 {
			parts = append(parts, count(found[severity], string(severity)))
		}
	}
	return strings.Join(parts, " and ")
}

func counts(s validate.Summary) string {
	return fmt.Sprintf("%s (%d valid, %d invalid, %d unchecked)", count(s.Objects, "object"), s.Valid, s.Invalid, s.Unchecked)
}

// objectsAtFault is 0 if it would mislead, because an error lies in no object.
func objectsAtFault(r Report) int {
	seen := map[manifest.Ref]bool{}
	for _, finding := range r.Findings {
		if finding.Object != nil {
			seen[*finding.Object] = true
		} else if finding.Severity == validate.Error {
			return 0
		}
	}
	// Objects may share a name.
	return max(len(seen), r.Summary.Invalid)
}

func appsAtFault(findings []validate.Finding) int {
	seen := map[string]bool{}
	for _, finding := range findings {
		seen[finding.App] = true
	}
	return len(seen)
}

// appLines gives each app's changes, and the closing summary of `cmp check`.
func appLines(r Report) []string {
	if len(r.Apps) == 0 {
		return nil
	}
	var lines []string
	failed := 0
	for _, app := range r.Apps {
		if app.Failed {
			failed++
		}
		if app.Changes != nil && *app.Changes != (Changes{}) {
			lines = append(lines, printable(app.Name)+": "+app.Changes.String())
		}
	}
	return append(lines, fmt.Sprintf("%s (%d passed, %d failed), %s", count(len(r.Apps), "app"), len(r.Apps)-failed, failed, counts(r.Summary)))
}
