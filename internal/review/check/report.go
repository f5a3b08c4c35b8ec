package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/internal/settings"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
)

func incomplete(what, why string) finding.Finding {
	return finding.Finding{Code: finding.CheckIncomplete, Message: what + ": " + why}
}

// conclude gives the verdict on the selected apps.
func (r *run) conclude() Result {
	snapshot.Each(r.loader, "locating", r.selected, func(a *review.App) {
		addFailures(a)
		screen(a)
		finding.Locate(a.Findings, finding.Budget{})
	})
	var result Result
	all, hasChecked := &result.Report, false
	for _, a := range r.selected {
		app, findings := r.verdict(a)
		all.Apps, all.Findings = append(all.Apps, app), append(all.Findings, findings...)
		all.Summary, all.Failed = all.Summary.Plus(app.Summary), all.Failed || app.Failed
		all.UncheckedKinds = all.UncheckedKinds.Plus(app.UncheckedKinds)
		all.Ignored += app.Ignored
		hasChecked = hasChecked || app.Skipped == ""
		if a.Now != nil {
			result.Cause = max(result.Cause, a.Now.Cause())
		}
		result.Details = append(result.Details, describe(a)...)
	}
	for _, app := range r.Now.Apps {
		if app.IsPart {
			result.Details = append(result.Details, app.Name+": not checked by itself, since it serves another app")
		}
	}
	if !hasChecked {
		all.Failed, all.CheckedNothing, result.Cause = true, true, finding.Broken
	}
	return result
}

// addFailures adds a finding for each reason that the app was not rendered or not compared.
func addFailures(a *review.App) {
	switch {
	case a.Unknown != "":
		a.Warn(incomplete("not checked", a.Unknown))
	case a.Now != nil && len(a.Now.Failures) > 0:
		for _, failure := range a.Now.Failures {
			a.Findings = append(a.Findings, failure.Finding())
		}
	case a.NotCompared != "":
		// A change that fixes a broken base must be able to pass.
		a.Warn(incomplete("not compared", a.NotCompared))
	}
}

// screen drops the findings that rest on a stand-in, and masks the stand-ins in the others. A worker has done that
// for its validation, but not for what was found by comparing revisions or apps.
func screen(a *review.App) {
	hidden := a.Latest().Hidden.Plus(cmp.Or(a.Base, a.Now).Hidden)
	a.Findings = slices.DeleteFunc(a.Findings, hidden.Explains)
	for i := range a.Findings {
		a.Findings[i].Mask(func(text string) string { return sops.ReplaceStandIns(text, redact.Mask) })
	}
}

func (r *run) verdict(a *review.App) (report.App, []finding.Finding) {
	latest, names := a.Latest(), []string{a.Name}
	for i := range a.Findings {
		place(latest, &a.Findings[i])
	}
	if latest.Node != nil {
		names = append(names, latest.Node.OwnName())
	}
	app := report.App{
		Name: a.Name, Parent: latest.Parent(), Summary: a.Summary, UncheckedKinds: a.UncheckedKinds,
		Skipped: a.Unknown, StoodIn: latest.StoodIn, Changes: a.Counts, Plan: a.Plan,
	}
	if a.Now != nil && a.Now.Cause() == finding.Skipped {
		app.Skipped = a.Now.Trouble()
	}
	findings, ignored := finding.Ignore(a.Findings, r.settingsOf(latest).Ignore(), a.Levels, names...)
	findings, app.Failed = finding.ApplyLevels(findings, a.Levels)
	app.Ignored = ignored
	finding.Sort(findings)
	// Two sources that use one schema each report its fault.
	return app, slices.CompactFunc(findings, func(a, b finding.Finding) bool { return a.Object == nil && a.Equal(b) })
}

// place gives a finding its app, and a file that a CI system can annotate.
func place(app *snapshot.App, f *finding.Finding) {
	f.App = app.Name
	switch {
	case f.File == "plugin.env" || settings.IsName(f.File):
		f.Message += " (in " + f.File + ")"
		f.File, f.Line = app.At().File, 0
	case f.File == "":
		f.File, f.Line = app.At().File, app.At().Line
	}
}

// describe tells how the app was rendered and compared.
func describe(a *review.App) []string {
	latest, text := a.Latest(), a.Name+"\n"
	if latest.Node != nil {
		text += "from: " + latest.At().String() + "\ncluster: " + latest.Cluster + "\n"
	}
	switch {
	case a.Now == nil:
		text += cmp.Or(a.Unknown, "removed since the base") + "\n"
	case !latest.IsRendered():
		text += "not rendered\n"
	default:
		text += pipeline.Draft{Details: latest.Details, Inspection: a.Inspection}.Describe()
	}
	if a.IsUnchanged() {
		text += "base: none of its inputs has changed, so it was rendered for both revisions at once\n"
	}
	return strings.Split(strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  "), "\n")
}
