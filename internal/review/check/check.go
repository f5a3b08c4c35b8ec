// Package check gives the verdict on all the apps of a repository, and on their change since a base revision.
//
// [Run] has the snapshots loaded and paired, and then goes through these steps, each in a file of its own:
//
//  1. validate.go has each object validated by its own source's schemas and its cluster's, as new and as an update.
//  2. between.go looks at all the objects that are bound for one cluster.
//  3. Package plan works out what the change does.
//  4. experiments.go has the changed apps rendered again, to find what no schema can.
//  5. roots.go looks at the Applications that no app renders.
//  6. report.go applies the levels to all findings.
package check

import (
	"cmp"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/internal/review/plan"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
)

// Result is the outcome of a run.
type Result struct {
	Report report.Report
	// Cause is the gravest reason that an app had no verdict, or 0.
	Cause finding.Cause
	// Details tells how each app was rendered.
	Details []string
}

// Options say how far a check goes.
type Options struct {
	// Quick leaves out the renders that find idle input and unstable output.
	Quick bool
}

// run is a check under way.
type run struct {
	Options
	*review.Review
	loader *snapshot.Loader
	// selected are the apps that the report is about.
	selected []*review.App
}

// Run checks the apps. An error is a fault of usage.
func Run(loader *snapshot.Loader, options Options) (Result, error) {
	now, base, err := loader.Load()
	if err != nil {
		return Result{}, err
	}
	r := &run{Options: options, loader: loader}
	r.Review = review.New(now, base, r.levelsOf)
	r.selected = those(r.Apps, func(a *review.App) bool { return loader.Selects(a.Latest()) })
	r.validate()
	r.lookBetween()
	if base != nil {
		plan.Make(r.Review)
	}
	r.experiment()
	r.checkRoots()
	return r.conclude(), nil
}

// settingsOf returns an app's sources or, if it has none, one that has only the flags.
func (r *run) settingsOf(app *snapshot.App) argocd.App {
	if len(app.App.Sources) == 0 {
		return r.loader.Planner.Flags()
	}
	return app.App
}

func (r *run) levelsOf(app *snapshot.App) finding.Levels {
	levels, sources := r.loader.Operator.Validation.Levels(), r.settingsOf(app).Sources
	levels.Level = cmp.Or(sources[len(sources)-1].Validation, levels.Level)
	return levels
}

// those returns the items that pass a test, in a list of their own.
func those[Item any](items []Item, test func(Item) bool) []Item {
	return slices.DeleteFunc(slices.Clone(items), func(item Item) bool { return !test(item) })
}
