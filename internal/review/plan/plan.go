// Package plan works out what the change between two revisions of a repository does to its clusters.
//
// [Make] goes through these steps, each in a file of its own:
//
//  1. frozen.go takes back what a create-only set holds up, and renames.go takes a new app for a removed one that had
//     its objects.
//  2. deletion.go and helm.go decide whether an object that is no longer rendered is deleted, and
//     dependents.go whether it goes with another all the same. recreation.go finds the objects that are
//     deleted and made again. orphans.go follows the Applications and claims that stay behind.
//  3. effects.go asks the owners of kinds what that means for each cluster.
//  4. diff.go lists the fields that differ, after show.go has covered those that are secret.
package plan

import (
	"maps"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/fleet"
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
	byName   map[string]*review.App
	// replaced pairs a removed object with the added one that takes its place, both ways.
	replaced  map[*review.Change]*review.Change
	recreated map[held]recreation
	// frozen has the apps whose Application stays as it was at the base.
	frozen map[*review.App]bool
}

// Make fills in the plan of each app that can be compared, and warns of what is pruned and costly to lose.
// follow gives what an Application or an ApplicationSet of the base makes of the work tree.
func Make(r *review.Review, follow func(*fleet.Node) *snapshot.Orphan) {
	p := &planner{
		Review: r, redactor: &redact.Redactor{}, contents: map[*kinds.Member]map[string]any{},
		byName:   map[string]*review.App{},
		replaced: map[*review.Change]*review.Change{}, recreated: map[held]recreation{}, frozen: map[*review.App]bool{},
	}
	apps := slices.DeleteFunc(slices.Clone(r.Apps), func(a *review.App) bool { return a.NotCompared != "" })
	for _, a := range r.Apps {
		p.byName[a.Name] = a
		// Git shows that an app is gone, even if nobody knows what it held.
		if a.Now == nil && a.Unknown == "" && a.NotCompared != "" {
			a.Action = report.Remove
			warnOfUnknownLoss(a)
		}
	}
	p.holdFrozenApps(apps)
	successors := findRenames(apps)
	for _, a := range apps {
		changes := a.Changes
		if next := successors[a]; next != nil {
			changes = slices.Concat(changes, next.Changes)
		}
		maps.Copy(p.replaced, replacements(changes))
	}
	p.coverChanges()
	p.followOrphans(follow)
	decideDeletions(apps)
	p.findRecreations()
	p.addEffects()
	for _, cl := range r.Clusters {
		p.addOrphanedClaims(cl)
	}
	for _, a := range apps {
		// What is said of a renamed app's dropped objects goes to its successor, so that the two read as one app.
		if next := successors[a]; next != nil {
			next.Changes, next.Effects = append(next.Changes, a.Changes...), append(next.Effects, a.Effects...)
			a.Changes, a.Effects = nil, nil
		}
	}
	for _, a := range apps {
		slices.SortStableFunc(a.Effects, func(x, y report.Effect) int {
			return slices.Index(kinds.Actions(), x.Action) - slices.Index(kinds.Actions(), y.Action)
		})
		p.addDiffs(a)
	}
}

// isDirectory tells whether no Application is known for a revision of an app.
func isDirectory(app *snapshot.App) bool { return app.Node == nil }
