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

func writeText(w io.Writer, d digest) error {
	r, style := d.Report, d.Style
	color := green
	if r.Failed {
		color = red
	}
	lines := []string{style.paint(color, verdict(r))}
	for i, f := range d.listed() {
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
	lines = append(lines, appLines(d)...)
	return writeLines(w, lines)
}

func (s Style) line(f finding.Finding) string {
	var text string
	// A base serves many apps, so its file alone does not tell which of them is meant.
	if len(f.Apps) > 1 {
		text = fmt.Sprintf("[%d apps: %s] ", len(f.Apps), s.names(f.Apps))
	} else if f.App != "" && (f.File == "" || f.App != "." && !strings.HasPrefix(f.File, f.App+"/")) {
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
	if broken := brokenApps(r); broken > 0 {
		apps += fmt.Sprintf(", %d already broken", broken)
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
	return len(appsWith(findings, func(f finding.Finding) bool { return appsOf(f)[0] != "" }))
}

// brokenApps counts the apps that do not render, and that fail nothing since the change does not touch them.
func brokenApps(r Report) int {
	return len(slices.DeleteFunc(slices.Clone(r.Apps), func(app App) bool { return !app.isAside() || app.Skipped != "" }))
}

func skippedApps(r Report) []App {
	return slices.DeleteFunc(slices.Clone(r.Apps), func(app App) bool { return app.Skipped == "" })
}

// appLines gives each app's changes, the apps that were skipped, and the closing summary of `cmp check`.
func appLines(d digest) []string {
	r := d.Report
	if len(r.Apps) == 0 {
		return d.remarks()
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
	skipped, broken := len(skippedApps(r)), brokenApps(r)
	outcomes := strings.Join(slices.Concat(
		[]string{fmt.Sprintf("%d passed, %d failed", len(r.Apps)-failed-skipped-broken, failed)},
		counted(skipped, "skipped"), counted(broken, "already broken")), ", ")
	lines = slices.Concat(lines, skippedLines(d), uncheckedLines(r.UncheckedKinds), d.remarks())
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
	return "stand-ins were used for the encrypted values of " + FirstOf(slices.Compact(files), maxDetails)
}

// skippedLines names the skipped apps. It gives the reason only where no finding has given it, and if they are few.
func skippedLines(d digest) []string {
	var lines, names []string
	skipped := slices.DeleteFunc(skippedApps(d.Report), App.isAside)
	// A level or a rule may have dropped the finding.
	explained := appsWith(d.listed(), isIncomplete)
	for _, app := range skipped {
		if explained[app.Name] || len(skipped) > maxAppNames && !d.Verbose {
			names = append(names, app.Name)
		} else {
			lines = append(lines, printable(app.Name)+": skipped: "+printable(app.Skipped))
		}
	}
	if len(names) > 0 {
		lines = append(lines, "skipped: "+d.names(names))
	}
	return lines
}
