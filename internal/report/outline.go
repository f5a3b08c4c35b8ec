package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
)

// outline is a plan in the order and the words in which people read it. The text and the markdown only dress it.
type outline struct {
	failed  bool
	verdict string
	// stopped says which actions of --fail-on were found, or is empty.
	stopped string
	totals  []total
	// unseen are the errors of apps that the change touches, and that could not be looked at.
	unseen                      []finding.Finding
	refused, warnings, existing []finding.Finding
	unknown, destroyed, effects []group
	diffs                       []chapter
	clouds, unread, loosened    []string
	// footnotes say what the plan leaves out, or could only stand in for.
	footnotes []string
}

func outlineOf(r Report, style Style) outline {
	// The totals count every deletion, and the rows give less room to them.
	totals := totalsOf(r.Apps)
	r.Apps = withFewerDeletions(r.Apps)
	r.Findings = withoutRepeats(r)
	d := digestOf(r, style)
	o := outline{
		failed: r.Failed, verdict: planVerdict(d.Report), totals: totals, diffs: chaptersOf(r.Apps),
		existing: d.listedExisting(), clouds: d.cloudLines(), unread: r.Unread, loosened: r.Loosened,
		footnotes: slices.Concat(d.leftOut(), r.Footnotes),
	}
	if len(r.StoppedOn) > 0 {
		o.stopped = "--fail-on " + strings.Join(r.StoppedOn, ",")
	}
	changed := slices.DeleteFunc(slices.Clone(r.Apps), App.isEmpty)
	if note := standInNote(Report{Apps: changed}); note != "" {
		o.footnotes = append(o.footnotes, note)
	}
	if r.Ignored > 0 {
		o.footnotes = append(o.footnotes, count(r.Ignored, "warning")+" ignored")
	}
	for _, found := range d.Findings {
		switch {
		case !isError(found):
			o.warnings = append(o.warnings, found)
		case isIncomplete(found):
			o.unseen = append(o.unseen, found)
		default:
			o.refused = append(o.refused, found)
		}
	}
	unrendered := appsWith(o.refused, func(f finding.Finding) bool { return f.Code == finding.RenderFailed })
	explained := appsWith(d.Findings, isIncomplete)
	for _, app := range r.Apps {
		if unrendered[app.Name] {
			o.unknown = append(o.unknown, group{[]string{app.Name}, []row{{what: "not rendered, for the reason above"}}})
		} else if app.NotCompared != "" && !app.isAside() && !explained[app.Name] {
			o.unknown = append(o.unknown, group{[]string{app.Name}, []row{{what: app.NotCompared}}})
		}
		destroyed, others := rowsOf(app.Plan)
		o.destroyed = append(o.destroyed, group{[]string{app.Name}, destroyed})
		o.effects = append(o.effects, group{[]string{app.Name}, others})
	}
	o.unknown, o.destroyed, o.effects = gather(o.unknown), gather(o.destroyed), gather(o.effects)
	return o
}

// withoutRepeats leaves out the warnings that a section of the plan says in other words. Those of a failed app stay,
// since they may be why it failed.
func withoutRepeats(r Report) []finding.Finding {
	apps := make(map[string]App, len(r.Apps))
	for _, app := range r.Apps {
		apps[app.Name] = app
	}
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f finding.Finding) bool {
		app := apps[f.App]
		isStopped := func(effect Effect) bool { return slices.Contains(r.StoppedOn, string(effect.Action)) }
		isTold := func(effect Effect) bool { return f.Object != nil && effect.Object == *f.Object }
		switch {
		case isError(f), f.Existing, app.Failed && !slices.ContainsFunc(app.Effects, isStopped):
			return false
		case f.Code == finding.PrunedObject:
			return slices.ContainsFunc(app.Effects, isTold)
		}
		return f.Code == finding.CheckIncomplete && app.NotCompared != ""
	})
}

// planVerdict never says that nothing changes unless every app that the change touches was compared, and every
// changed file was read.
func planVerdict(r Report) string {
	changed, unknown, aside := 0, 0, 0
	for _, app := range r.Apps {
		switch {
		case app.isAside():
			aside++
		case app.NotCompared != "":
			unknown++
		case !app.isEmpty():
			changed++
		}
	}
	var parts []string
	switch compared := len(r.Apps) - unknown - aside; {
	case changed == 1 && len(r.Apps) == 1:
		parts = append(parts, "1 app changes")
	case changed == 1:
		parts = append(parts, "1 of "+count(len(r.Apps), "app")+" changes")
	case changed > 1:
		parts = append(parts, fmt.Sprintf("%d of %d apps change", changed, len(r.Apps)))
	case unknown == 0 && compared == 0 && aside > 0:
		parts = append(parts, "no app was compared")
	case unknown == 0 && len(r.Unread) == 0:
		parts = append(parts, "no changes in "+count(compared, "app"))
	case compared > 0:
		parts = append(parts, count(compared, "app")+" unchanged")
	}
	if unknown > 0 {
		parts = append(parts, count(unknown, "app")+" not compared")
	}
	if len(r.Unread) > 0 {
		parts = append(parts, count(len(r.Unread), "changed file")+" read by no app")
	}
	if found := tally(r.Findings); found != "" {
		parts = append(parts, found)
	}
	return strings.Join(parts, ", ")
}
