// Package plan works out what the change between two revisions of a repository does to its clusters.
//
// [Make] goes through these steps, each in a file of its own:
//
//  1. renames.go takes a new app for a removed one that had its objects.
//  2. deletion.go decides whether Argo CD would delete an object that is no longer rendered, and
//     dependents.go whether it goes with another all the same.
//  3. effects.go asks the owners of kinds what that means for each cluster.
//  4. diff.go lists the fields that differ, after show.go has covered those that are secret.
package plan

import (
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
)

// planner is a plan under way.
type planner struct {
	*review.Review
	redactor *redact.Redactor
	// contents holds the objects that change, with their secret values covered.
	contents map[*kinds.Member]map[string]any
}

// Make fills in the plan of each app that can be compared, and warns of what is pruned and costly to lose.
func Make(r *review.Review) {
	p := &planner{Review: r, redactor: &redact.Redactor{}, contents: map[*kinds.Member]map[string]any{}}
	apps := slices.DeleteFunc(slices.Clone(r.Apps), func(a *review.App) bool { return a.NotCompared != "" })
	for _, a := range r.Apps {
		// Git shows that an app is gone, even if nobody knows what it held.
		if a.Now == nil && a.Unknown == "" && a.NotCompared != "" {
			a.Action = report.Remove
			warnOfUnknownLoss(a)
		}
	}
	successors := findRenames(apps)
	p.coverChanges()
	decideDeletions(apps)
	p.addEffects()
	for _, a := range apps {
		// What is said of a renamed app's dropped objects goes to its successor, so that the two read as one app.
		if next := successors[a]; next != nil {
			next.Changes, next.Effects = append(next.Changes, a.Changes...), append(next.Effects, a.Effects...)
			a.Changes, a.Effects = nil, nil
		}
	}
	for _, a := range apps {
		p.addDiffs(a)
	}
}

// isDirectory tells whether no Application is known for a revision of an app.
func isDirectory(app *snapshot.App) bool { return app.Node == nil }
