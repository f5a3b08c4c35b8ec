package plan

import (
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/review"
)

// findRenames marks the apps that come and go. It takes a new app for a removed one if it has at least half of its
// objects from there, and returns the new app of each such old one.
func findRenames(apps []*review.App) map[*review.App]*review.App {
	for _, a := range apps {
		if a.Base == nil {
			a.Action = report.Add
		} else if a.Now == nil {
			a.Action = report.Remove
		}
	}
	successors := map[*review.App]*review.App{}
	for _, a := range apps {
		taken := map[*review.App]int{}
		for _, c := range a.Changes {
			taken[c.From]++
			if a.Action == report.Add && c.From.Action == report.Remove && taken[c.From]*2 >= len(a.After) {
				a.Action, a.MovedFrom, c.From.Action, successors[c.From] = "", c.From.Name, "", a
			}
		}
	}
	return successors
}
