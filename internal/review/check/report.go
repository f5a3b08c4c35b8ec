package check

import (
	"cmp"
	"fmt"
	"maps"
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
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// conclude gives the verdict on the selected apps.
func (r *run) conclude() Result {
	// A warning that is only counted is not worth a render for its line, unless a rule may name its file.
	hasGlob := func(a *review.App) bool { return strings.Contains(strings.Join(a.Ignore, ""), ":") }
	isRough := r.CountsExisting && !slices.ContainsFunc(r.selected, hasGlob)
	snapshot.Each(r.loader, "locating", r.selected, func(a *review.App) {
		screen(a)
		for i, f := range a.Findings {
			if isRough && f.Existing && f.Severity == finding.Warning && f.Origin != nil {
				a.Findings[i].Origin = manifest.Roughly(f.Origin, f.Path)
			}
		}
		finding.Locate(a.Findings, finding.Budget{})
	})
	var result Result
	all, hasChecked := &result.Report, false
	var schemas []workspace.Read
	for _, a := range r.selected {
		app, findings, cause := r.verdict(a)
		all.Apps, all.Findings = append(all.Apps, app), append(all.Findings, findings...)
		all.Summary, all.Failed = all.Summary.Plus(app.Summary), all.Failed || app.Failed
		all.UncheckedKinds = all.UncheckedKinds.Plus(app.UncheckedKinds)
		all.Ignored += app.Ignored
		for _, what := range a.Loosened {
			all.Loosened = append(all.Loosened, what+" in "+a.Name)
		}
		hasChecked = hasChecked || app.Skipped == ""
		result.Cause, result.Details = max(result.Cause, cause), append(result.Details, describe(a)...)
		if found, isValidated := r.validated.Load(a); isValidated {
			schemas = append(schemas, found.(validation).Reads...)
		}
	}
	for _, app := range r.Now.Apps {
		if app.IsPart {
			result.Details = append(result.Details, app.Name+": not checked by itself, since it serves another app")
		}
	}
	if r.Base != nil && len(r.selected) == len(r.Apps) {
		all.Unread = snapshot.Unread(r.Now, r.Base, schemas)
	}
	all.Footnotes = slices.Concat(r.footnotes, uncheckedAddons(r.Now))
	all.StopOn(r.FailOn)
	if lost := r.loader.Pool.Lost(); lost != nil && result.Cause != finding.Unavailable {
		all.Failed, all.Findings, result.Cause = true, append(all.Findings, lost.Finding()), finding.Unavailable
	}
	if !hasChecked {
		all.Failed, all.CheckedNothing, result.Cause = true, true, max(result.Cause, finding.Broken)
	}
	return result
}

// uncheckedAddons counts the addons that were not looked into, in one note or none.
func uncheckedAddons(s *snapshot.Snapshot) []string {
	counts := map[string]int{}
	for _, app := range s.UncheckedAddons {
		counts[cmp.Or(app.Failures[0].Need, "it does not render with a stand-in")]++
	}
	var parts []string
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d (%s)", counts[reason], reason))
	}
	if parts == nil {
		return nil
	}
	return []string{"addons whose objects are unchecked: " + strings.Join(parts, "; ")}
}

// verdict applies the rules to an app's findings. It also returns why the app has no verdict, if that fails the run.
func (r *run) verdict(a *review.App) (report.App, []finding.Finding, finding.Cause) {
	latest, names := a.Latest(), []string{a.Name}
	if latest.IsAddon() {
		// A rule for an app holds for its addons too.
		names = []string{latest.Parent(), a.Name}
	} else if latest.Node != nil {
		names = append(names, latest.Node.OwnName())
	}
	app := report.App{
		Name: a.Name, Parent: latest.Parent(), Summary: a.Summary, UncheckedKinds: a.UncheckedKinds,
		Skipped: a.Unknown, StoodIn: latest.StoodIn, Changes: a.Counts, Plan: a.Plan,
		Untouched: r.Base != nil && !a.IsTouched && a.Unavailable() == nil,
	}
	if a.Now != nil && a.Now.Cause() == finding.Skipped {
		app.Skipped = a.Now.Trouble()
	}
	failures, cause, blocks := r.failuresOf(a)
	findings := slices.Concat(failures, a.Findings)
	for i := range findings {
		place(latest, &findings[i])
	}
	findings, app.Ignored = finding.Ignore(findings, a.Ignore, a.Levels, names...)
	for i, f := range findings {
		switch {
		case blocks && f.Code == finding.CheckIncomplete:
			// Only a rule accepts what could not be looked at, and no level does.
			findings[i].Severity, findings[i].Level, cause = finding.Error, finding.Enforce, max(cause, finding.Broken)
			findings[i].Hint = "the change touches this app; to accept that, first merge the rule " +
				"check-incomplete:APP under ignore"
		case a.IsTouched && f.Existing && f.Severity == finding.Error && r.stillFails(a, f):
			findings[i].Existing = false
		}
	}
	findings, app.Failed = finding.ApplyLevels(findings, a.Levels)
	finding.Sort(findings)
	// Two sources that use one schema each report its fault.
	isRepeat := func(a, b finding.Finding) bool { return a.Object == nil && a.Equal(b) }
	return app, slices.CompactFunc(findings, isRepeat), cause
}

// stillFails tells whether an error that the base has too fails the change that touches its app. It does not if the
// change's own settings accept it, since a level could otherwise never be relaxed.
func (r *run) stillFails(a *review.App, f finding.Finding) bool {
	level := r.rulesOf(a.Latest()).Levels.OfApp()
	for _, object := range a.Latest().Objects {
		if f.Object != nil && object.Ref() == *f.Object {
			level = r.rulesOf(a.Latest()).Levels.Of(object)
		}
	}
	return level.AtLeast(finding.Enforce) == level
}

// failuresOf returns a finding for each reason that an app was not rendered or not compared, and the gravest cause
// that fails the run. blocks tells whether it also fails the run that the app was not looked at.
func (r *run) failuresOf(a *review.App) (findings []finding.Finding, cause finding.Cause, blocks bool) {
	switch unavailable := a.Unavailable(); {
	case a.Now != nil && len(a.Now.Failures) > 0:
		for _, failure := range a.Now.Failures {
			f := failure.Finding()
			isSame := func(other *finding.Failure) bool { return other.Reason == failure.Reason }
			f.Existing = failure.Cause != finding.Unavailable && a.Base != nil && !a.IsTouched &&
				slices.ContainsFunc(a.Base.Failures, isSame)
			if failure.Cause != finding.Skipped && !f.Existing {
				cause = max(cause, failure.Cause)
			}
			findings = append(findings, f)
		}
		if unavailable == nil || cause == finding.Unavailable {
			return findings, cause, a.IsTouched
		}
		fallthrough
	case unavailable != nil && a.Unknown == "":
		f := unavailable.Finding()
		f.Message = "at the base: " + f.Message
		return append(findings, f), finding.Unavailable, false
	case a.Unknown != "":
		// What hides the app fails the run, or is accepted, in its place.
		findings = append(findings, finding.Incomplete("not checked", a.Unknown))
	case a.NotCompared != "":
		// A change that fixes a broken base must be able to pass a check, though nobody knows what it destroys.
		f := finding.Incomplete("not compared", a.NotCompared)
		blocks = len(r.FailOn) > 0 || a.Now.IsRendered() && a.Base.IsRendered()
		if !r.IsPlan && a.Base != nil && a.Base.Cause() > finding.Skipped {
			// Not even strict holds the base's fault against the change.
			f.Level = finding.Enforce
		} else if a.Base != nil && a.Base.Cause() == finding.Skipped {
			f = a.Base.Failures[0].Explain(f, "not compared: at the base, ")
		}
		findings = append(findings, f)
	}
	return findings, cause, blocks
}

// screen drops the findings that rest on a stand-in, and masks the stand-ins in the others. A worker has done that
// for its validation, but not for what was found by comparing revisions or apps.
func screen(a *review.App) {
	hidden := a.Latest().Guessed.Plus(cmp.Or(a.Base, a.Now).Guessed)
	a.Findings = slices.DeleteFunc(a.Findings, hidden.Explains)
	for i := range a.Findings {
		a.Findings[i].Mask(func(text string) string {
			return a.Latest().Mask(cmp.Or(a.Base, a.Now).Mask(sops.ReplaceStandIns(text, redact.Mask)))
		})
	}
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
