package check

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline/settings"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

func incomplete(what, why string) finding.Finding {
	return finding.Finding{Code: finding.CheckIncomplete, Message: what + ": " + why}
}

func (e *entry) warn(f finding.Finding) {
	f.Severity = finding.Warning
	e.found.Findings = append(e.found.Findings, f)
}

// options returns the levels of an app. One that is gone is judged by its last settings.
func (r *run) options(e *entry) validate.Options {
	options := r.Operator.Validation
	options.Level = r.Planner.Level(e.latest().app, options.Level)
	return options
}

// conclude weighs the findings of the selected apps.
func (r *run) conclude(entries []*entry) Result {
	result := Result{Notes: r.notes}
	all, hasChecked := &result.Report, false
	var details strings.Builder
	for _, e := range entries {
		if !e.selected {
			continue
		}
		result.Fault = max(result.Fault, e.addFaults())
		app, findings := r.weigh(e)
		all.Apps, all.Findings = append(all.Apps, app), append(all.Findings, findings...)
		all.Summary, all.Failed = all.Summary.Plus(app.Summary), all.Failed || app.Failed
		all.UncheckedKinds = all.UncheckedKinds.Plus(app.UncheckedKinds)
		all.Ignored += app.Ignored
		hasChecked = hasChecked || app.Skipped == ""
		details.WriteString(e.describe())
	}
	for _, part := range r.parts {
		fmt.Fprintf(&details, "%s: not checked by itself, since it serves another app\n", part)
	}
	if !hasChecked {
		all.Failed, all.CheckedNothing, result.Fault = true, true, NotRendered
	}
	result.Details = details.String()
	return result
}

// addFaults adds a finding for each reason that the app was not rendered, and returns the worst.
func (e *entry) addFaults() (worst Fault) {
	if e.unknownNow != "" {
		e.warn(incomplete("not checked", e.unknownNow))
	}
	if e.now == nil {
		return NoFault
	}
	for _, skip := range e.now.skips {
		f := incomplete("not checked", skip.Reason)
		f.File, f.Line = skip.Position.File, skip.Position.Line
		e.warn(f)
	}
	for _, failure := range e.now.failures {
		e.found.Findings = append(e.found.Findings, finding.Finding{
			Severity: finding.Error, Code: finding.RenderFailed,
			Message: failure.Reason, File: failure.File, Line: failure.Line,
		})
		if worst = max(worst, BadSetting); !failure.InSettings {
			worst = NotRendered
		}
	}
	return worst
}

func (r *run) weigh(e *entry) (report.App, []finding.Finding) {
	v, options := e.latest(), r.options(e)
	e.screen()
	finding.Locate(e.found.Findings, finding.Budget{})
	for i := range e.found.Findings {
		v.place(&e.found.Findings[i])
	}
	names := []string{v.name}
	if v.node != nil {
		names = append(names, v.node.OwnName())
	}
	var ignored int
	e.found.Findings, ignored = finding.Ignore(e.found.Findings, r.Planner.Ignore(v.app), options.Levels(), names...)
	verdict := options.Conclude(e.found, finding.Budget{})

	app := report.App{Name: v.name, Parent: v.parent(), Summary: verdict.Summary, Failed: verdict.Failed}
	app.Changes, app.Plan, app.Skipped, app.Ignored = e.outcome.Changes, e.outcome.Plan, e.unknownNow, ignored
	app.UncheckedKinds = verdict.UncheckedKinds
	app.StoodIn = v.stoodIn()
	if e.now != nil && len(e.now.failures) == 0 {
		app.Skipped = e.now.skipped()
	}
	// Two sources that use one schema each report its fault.
	isSame := func(a, b finding.Finding) bool { return a.Object == nil && reflect.DeepEqual(a, b) }
	return app, slices.CompactFunc(verdict.Findings, isSame)
}

// place gives a finding its app, and a file that a CI system can annotate.
func (v *version) place(f *finding.Finding) {
	f.App = v.name
	isOutside := v.node == nil && len(v.app.Sources) > 0 && v.app.Sources[0].Root == ""
	switch {
	case f.File == "plugin.env" || settings.IsName(f.File):
		f.Message += " (in " + f.File + ")"
		f.File, f.Line = v.at().File, 0
	case f.File == "":
		f.File, f.Line = v.at().File, v.at().Line
	case isOutside && !strings.Contains(f.File, "://") && !filepath.IsAbs(f.File):
		// Outside a repository, files are named relative to their app.
		f.File = path.Join(v.name, f.File)
	}
}

// describe tells how the app was rendered and compared.
func (e *entry) describe() string {
	v := e.latest()
	var lines []string
	switch {
	case e.now == nil:
		lines = append(lines, cmp.Or(e.unknownNow, "removed since the base"))
	case !v.isRendered():
		lines = append(lines, "not rendered")
	default:
		lines = strings.Split(strings.TrimSpace(v.render.Details), "\n")
	}
	if v.node != nil {
		lines = slices.Insert(lines, 0, "from: "+v.at().String(), "cluster: "+v.cluster())
	}
	for _, schema := range slices.Compact(slices.Sorted(slices.Values(e.found.Schemas))) {
		lines = append(lines, "schema: "+schema)
	}
	if e.isUnchanged() {
		lines = append(lines, "base: none of its inputs has changed, so it was rendered for both revisions at once")
	}
	return v.name + "\n  " + strings.Join(lines, "\n  ") + "\n"
}
