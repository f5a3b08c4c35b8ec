package pipeline

import (
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline/settings"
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

// Locate locates all of a draft's findings within the Runner's budget.
func (r Runner) Locate(draft *Draft) {
	r.Stage("locating")
	budget := r.Budget
	budget.Render = draft.slowest
	finding.Locate(draft.Findings, budget)
}
