// Package plan works out what the change between two revisions of a repository does to its clusters.
//
// [Make] goes through these steps, each in a file of its own:
//
//  1. match.go pairs each object with its earlier self, in the same app or in another.
//  2. deletion.go decides whether Argo CD would delete an object that is no longer rendered, and
//     dependents.go whether it goes with another all the same.
//  3. effects.go asks the owners of kinds what that means for each cluster.
//  4. diff.go lists the fields that differ, after show.go has covered those that are secret.
package plan

import (
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
)

// Outcome is what a change does to one app.
type Outcome struct {
	report.Plan
	// Changes is nil if the app could not be compared.
	Changes *report.Changes
	// Pruned warns of each object that Argo CD would delete and that is costly to lose.
	Pruned []finding.Finding
}

// app is an app while its plan is made.
type app struct {
	review.App
	Outcome
	parent *app
	// successor is the same app under its new name.
	successor *app
	// before and after are empty where the app does not exist, and if it cannot be compared.
	before, after []*kinds.Member
	// changes are the objects that differ.
	changes  []*change
	redactor *redact.Redactor
}

// change is an object that is added, changed, moved or removed.
type change struct {
	// before is nil for an added object, and after for a removed one.
	before, after *kinds.Member
	// oldContent and content are those of before and after, with their secret values covered.
	oldContent, content map[string]any
	// from is the app that rendered before.
	from *app
	// fate is that of a removed object.
	fate
}

// Make returns the outcome for each app, by its name.
func Make(reviewed []review.App) map[string]Outcome {
	apps := link(reviewed)
	match(apps)
	coverChanges(apps)
	decideDeletions(apps)
	addEffects(apps)
	for _, a := range apps {
		a.handOver()
	}
	outcomes := make(map[string]Outcome, len(apps))
	for _, a := range apps {
		if a.NotCompared == "" {
			a.addDiffs()
		}
		outcomes[a.Name] = a.Outcome
	}
	return outcomes
}

func link(reviewed []review.App) []*app {
	apps, byName := make([]*app, len(reviewed)), make(map[string]*app, len(reviewed))
	for i := range reviewed {
		apps[i] = &app{App: reviewed[i]}
		byName[apps[i].Name] = apps[i]
	}
	for _, a := range apps {
		// A root may deploy itself, at once or by way of others.
		if parent := byName[a.Parent]; parent != nil && !parent.descendsFrom(a) {
			a.parent = parent
		}
	}
	for _, a := range apps {
		switch a.NotCompared = a.whyNotCompared(); {
		case a.NotCompared != "":
		case a.Base == nil:
			a.Action = report.Add
		case a.Now == nil:
			a.Action = report.Remove
		}
	}
	return apps
}

func (a *app) descendsFrom(other *app) bool {
	return a == other || a.parent != nil && a.parent.descendsFrom(other)
}

// whyNotCompared also covers an app that only seems to come or go, because the app above it did not render.
func (a *app) whyNotCompared() string {
	switch now, base := notRendered(a.Now), notRendered(a.Base); {
	case now != "":
		return "not rendered: " + now
	case base != "":
		return "not rendered at the base: " + base
	}
	for above := a.parent; above != nil; above = above.parent {
		switch {
		case a.Now == nil && notRendered(above.Now) != "":
			return "it is deployed by " + above.Name + ", which is not rendered"
		case a.Base == nil && notRendered(above.Base) != "":
			return "it is deployed by " + above.Name + ", which is not rendered at the base"
		}
	}
	return ""
}

func notRendered(revision *review.Revision) string {
	if revision == nil {
		return ""
	}
	return revision.NotRendered
}

// isDirectory tells whether no Application is known for a revision of an app.
func isDirectory(revision *review.Revision) bool { return revision.Application.Data == nil }
