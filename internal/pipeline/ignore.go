package pipeline

import (
	"slices"
	"time"

	"github.com/argocdcmp/argocd-cmp/internal/pipeline/settings"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

// Ignore returns the rules of all of an app's sources. For one that has no sources, they are those of the flags.
func (p Planner) Ignore(app App) []string {
	flags, _ := settings.Parse(nil, p.Parameters) // Check has reported a fault
	return append(app.ignore(), flags.Ignore...)
}

func (a App) ignore() []string {
	var rules []string
	for _, source := range a.Sources {
		rules = append(rules, source.Settings.Ignore...)
	}
	return rules
}

// Silence takes the warnings that the rules name out of located drafts, and returns how many those were.
// An operator who allows no level but strict allows no such rule either.
func Silence(found *validate.Inspection, options validate.Options, rules []string, appNames ...string) int {
	if len(rules) == 0 || options.Floor == validate.Strict {
		return 0
	}
	ignores, before := settings.Ignoring(rules), len(found.Drafts)
	found.Drafts = slices.DeleteFunc(slices.Clone(found.Drafts), func(draft validate.Draft) bool {
		names := append([]string{draft.File}, appNames...)
		if draft.SetBy != nil {
			names = append(names, draft.SetBy.File)
		}
		return draft.Severity == validate.Warning && draft.Level != validate.Off && ignores(draft.Code, names)
	})
	return before - len(found.Drafts)
}

// Locate gives each draft its file and line, and leaves it to be weighed later, in this process or another.
func Locate(drafts []validate.Draft, budget validate.Budget) {
	start := time.Now()
	for i, draft := range drafts {
		left := budget
		if budget.Time > 0 {
			left.Time = max(budget.Time-time.Since(start), time.Nanosecond)
		}
		// This level keeps every finding as it is.
		draft.Level = validate.Enforce
		located := validate.Options{}.Conclude(validate.Inspection{Drafts: []validate.Draft{draft}}, left)
		drafts[i].Finding, drafts[i].Origin, drafts[i].Other = located.Findings[0], nil, nil
	}
}

// Locate locates all of a draft's findings within the Runner's budget.
func (r Runner) Locate(draft *Draft) {
	r.Stage("locating")
	budget := r.Budget
	budget.Render = draft.slowest
	Locate(draft.Drafts, budget)
}
