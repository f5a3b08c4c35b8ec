package report

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

// outline is a plan in the order and the words in which people read it. The text and the markdown only dress it.
type outline struct {
	failed  bool
	verdict string
	// stopped says which actions of --fail-on were found, or is empty.
	stopped                     string
	totals                      []total
	refused, warnings           []validate.Finding
	unknown, destroyed, effects []group
	diffs                       []chapter
	// footnotes say what the plan leaves out, or could only stand in for.
	footnotes []string
}

// group is the rows that hold alike for each of its apps.
type group struct {
	apps []string
	rows []row
}

// row is one thing that happens to an app.
type row struct {
	what string
	// details are the reasons of an effect, or the names of objects.
	details []detail
	// more counts the details that are left out.
	more int
	note string
	// minor is set for a row that only sums up the diff.
	minor bool
}

// detail reads "label from -> to". Any part may be empty.
type detail struct{ label, from, to string }

func outlineOf(r Report) outline {
	r.Findings = withoutRepeats(r)
	o := outline{failed: r.Failed, verdict: planVerdict(r), totals: totalsOf(r.Apps), diffs: chaptersOf(r.Apps)}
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
	findings := atValues(r.Findings)
	validate.Sort(findings)
	for _, finding := range findings {
		if finding.Severity == validate.Error {
			o.refused = append(o.refused, finding)
		} else {
			o.warnings = append(o.warnings, finding)
		}
	}
	for _, app := range r.Apps {
		isFailure := func(f validate.Finding) bool { return f.App == app.Name && f.Code == validate.RenderFailed }
		if slices.ContainsFunc(o.refused, isFailure) {
			o.unknown = join(o.unknown, app.Name, []row{{what: "not rendered, for the reason above"}})
		} else if app.NotCompared != "" {
			o.unknown = join(o.unknown, app.Name, []row{{what: app.NotCompared}})
		}
		destroyed, others := rowsOf(app.Plan)
		o.destroyed = join(o.destroyed, app.Name, destroyed)
		o.effects = join(o.effects, app.Name, others)
	}
	// An app that only has a new label must not push one that loses its machines out of sight.
	slices.SortStableFunc(o.effects, func(a, b group) int { return b.weight() - a.weight() })
	return o
}

// withoutRepeats leaves out the warnings that a section of the plan says in other words. Those of a failed app stay,
// since they may be why it failed.
func withoutRepeats(r Report) []validate.Finding {
	apps := make(map[string]App, len(r.Apps))
	for _, app := range r.Apps {
		apps[app.Name] = app
	}
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f validate.Finding) bool {
		app := apps[f.App]
		isStopped := func(effect Effect) bool { return slices.Contains(r.StoppedOn, string(effect.Action)) }
		isTold := func(effect Effect) bool { return f.Object != nil && effect.Object == *f.Object }
		switch {
		case app.Failed && !slices.ContainsFunc(app.Effects, isStopped):
			return false
		case f.Code == kinds.CodePruned:
			return slices.ContainsFunc(app.Effects, isTold)
		}
		return f.Code == "check-incomplete" && app.NotCompared != ""
	})
}

// join adds an app to the group that has the same rows, or else starts one.
func join(groups []group, app string, rows []row) []group {
	if len(rows) == 0 {
		return groups
	}
	for i := range groups {
		if reflect.DeepEqual(groups[i].rows, rows) {
			groups[i].apps = append(groups[i].apps, app)
			return groups
		}
	}
	return append(groups, group{apps: []string{app}, rows: rows})
}

func (g group) weight() int {
	if slices.ContainsFunc(g.rows, func(r row) bool { return !r.minor }) {
		return 1
	}
	return 0
}

// planVerdict never says that nothing changes unless every app was compared.
func planVerdict(r Report) string {
	changed, unknown := 0, 0
	for _, app := range r.Apps {
		switch {
		case app.NotCompared != "":
			unknown++
		case !app.isEmpty():
			changed++
		}
	}
	var parts []string
	switch compared := len(r.Apps) - unknown; {
	case changed == 1:
		parts = append(parts, "1 of "+count(len(r.Apps), "app")+" changes")
	case changed > 1:
		parts = append(parts, fmt.Sprintf("%d of %d apps change", changed, len(r.Apps)))
	case unknown == 0:
		parts = append(parts, "no changes in "+count(compared, "app"))
	case compared > 0:
		parts = append(parts, count(compared, "app")+" unchanged")
	}
	if unknown > 0 {
		parts = append(parts, count(unknown, "app")+" not compared")
	}
	if found := tally(r.Findings); found != "" {
		parts = append(parts, found)
	}
	return strings.Join(parts, ", ")
}
