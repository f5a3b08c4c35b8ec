package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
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
	for i, f := range r.Findings {
		if i == style.Max && i > 0 {
			lines = append(lines, fmt.Sprintf("and %d more", len(r.Findings)-i))
			break
		}
		lines = append(lines, strings.ReplaceAll(style.line(f), "\n", "\n    "))
	}
	// The kinds are named wherever they are counted. A verdict on objects at fault counts only those.
	if len(r.Apps) == 0 && (len(r.Findings) == 0 || objectsAtFault(r) == 0) {
		lines = append(lines, uncheckedLines(r.UncheckedKinds)...)
	}
	if len(r.Apps) == 0 && r.Ignored > 0 {
		lines = append(lines, count(r.Ignored, "warning")+" ignored")
	}
	lines = append(lines, appLines(r)...)
	return writeLines(w, strings.Join(lines, "\n")+"\n")
}

func (s Style) line(f finding.Finding) string {
	var text string
	// A base serves many apps, so its file alone does not tell which of them is meant.
	if f.App != "" && (f.File == "" || f.App != "." && !strings.HasPrefix(f.File, f.App+"/")) {
		text = "[" + printable(f.App) + "] "
	}
	if f.File != "" {
		text += s.paint(bold, printable(manifest.Position{File: f.File, Line: f.Line}.String())) + ": "
	}
	if f.Severity == finding.Warning {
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
	apps := count(len(r.Apps), "app")
	if skipped := len(skippedApps(r)); skipped > 0 {
		apps += fmt.Sprintf(", %d skipped", skipped)
	}
	switch {
	case r.CheckedNothing:
		return "check failed: nothing was checked; " + apps
	case len(r.Apps) > 0 && found == "":
		return fmt.Sprintf("check %s: %s", outcome, apps)
	case len(r.Apps) > 0:
		return fmt.Sprintf("check %s: %s in %d of %s", outcome, found, appsAtFault(r.Findings), apps)
	case found == "":
		return fmt.Sprintf("validation %s: %s", outcome, counts(r.Summary))
	}
	if n := objectsAtFault(r); n > 0 {
		return fmt.Sprintf("validation %s: %s in %d of %s", outcome, found, n, count(r.Summary.Objects, "object"))
	}
	return fmt.Sprintf("validation %s: %s; %s", outcome, found, counts(r.Summary))
}

func tally(findings []finding.Finding) string {
	found := map[finding.Severity]int{}
	for _, f := range findings {
		found[f.Severity]++
	}
	var parts []string
	for _, severity := range []finding.Severity{finding.Error, finding.Warning} {
		if found[severity] > 0 {
			parts = append(parts, count(found[severity], string(severity)))
		}
	}
	return strings.Join(parts, " and ")
}

func counts(s validate.Summary) string {
	return fmt.Sprintf("%s (%d valid, %d invalid, %d unchecked)",
		count(s.Objects, "object"), s.Valid, s.Invalid, s.Unchecked)
}

// uncheckedLines names the kinds that were not checked, the commonest first, in one line or none.
func uncheckedLines(kinds validate.KindCounts) []string {
	const most = 10
	kinds = slices.Clone(kinds)
	slices.SortStableFunc(kinds, func(a, b validate.KindCount) int { return b.Count - a.Count })
	var names []string
	for _, kind := range kinds[:min(len(kinds), most)] {
		names = append(names, fmt.Sprintf("%d %s (%s)", kind.Count, kind.Kind, kind.APIVersion))
	}
	if len(kinds) > most {
		names = append(names, "and "+count(len(kinds)-most, "more kind")+", which --output json names")
	}
	if names == nil {
		return nil
	}
	return []string{printable("unchecked: " + strings.Join(names, ", "))}
}

// objectsAtFault is 0 if it would mislead, because an error lies in no object.
func objectsAtFault(r Report) int {
	seen := map[manifest.Ref]bool{}
	for _, f := range r.Findings {
		if f.Object != nil {
			seen[*f.Object] = true
		} else if f.Severity == finding.Error {
			return 0
		}
	}
	// Objects may share a name.
	return max(len(seen), r.Summary.Invalid)
}

func appsAtFault(findings []finding.Finding) int {
	seen := map[string]bool{}
	for _, f := range findings {
		seen[f.App] = true
	}
	return len(seen)
}

func skippedApps(r Report) []App {
	return slices.DeleteFunc(slices.Clone(r.Apps), func(app App) bool { return app.Skipped == "" })
}

// appLines gives each app's changes, the apps that were skipped, and the closing summary of `cmp check`.
func appLines(r Report) []string {
	if len(r.Apps) == 0 {
		return nil
	}
	var lines []string
	failed := 0
	for _, app := range r.Apps {
		if app.Failed && app.Skipped == "" {
			failed++
		}
		if app.Changes != nil && *app.Changes != (Changes{}) {
			lines = append(lines, printable(app.Name)+": "+app.Changes.String())
			lines = append(lines, app.machineLines()...)
		}
	}
	if note := standInNote(r); note != "" {
		lines = append(lines, printable(note))
	}
	skipped := skippedApps(r)
	outcomes := fmt.Sprintf("%d passed, %d failed", len(r.Apps)-failed-len(skipped), failed)
	if len(skipped) > 0 {
		outcomes += fmt.Sprintf(", %d skipped", len(skipped))
		lines = append(lines, skippedLines(r, skipped)...)
	}
	lines = append(lines, uncheckedLines(r.UncheckedKinds)...)
	total := fmt.Sprintf("%s (%s), %s", count(len(r.Apps), "app"), outcomes, counts(r.Summary))
	if r.Ignored > 0 {
		total += ", " + count(r.Ignored, "warning") + " ignored"
	}
	return append(lines, total)
}

// standInNote names the encrypted files of all apps. It is empty if there are none.
func standInNote(r Report) string {
	var files []string
	for _, app := range r.Apps {
		files = append(files, app.StoodIn...)
	}
	if len(files) == 0 {
		return ""
	}
	slices.Sort(files)
	return "stand-ins were used for the encrypted values of " + strings.Join(slices.Compact(files), ", ")
}

// skippedLines names the skipped apps. It gives the reason only where no finding has given it.
func skippedLines(r Report, skipped []App) []string {
	var lines, names []string
	explained := explainedSkips(r.Findings)
	for _, app := range skipped {
		if explained[app.Name] {
			names = append(names, printable(app.Name))
		} else {
			lines = append(lines, printable(app.Name)+": skipped: "+printable(app.Skipped))
		}
	}
	if len(names) > 0 {
		lines = append(lines, "skipped: "+strings.Join(names, ", "))
	}
	return lines
}

// explainedSkips holds the apps with a finding that says what was not checked. A level or a rule may have dropped it.
func explainedSkips(findings []finding.Finding) map[string]bool {
	explained := map[string]bool{}
	for _, f := range findings {
		explained[f.App] = explained[f.App] || f.Code == finding.CheckIncomplete
	}
	return explained
}
