// Package check gives the verdict on all the apps of a repository, and on their change since a base revision.
//
// [Run] has the snapshots loaded and paired, and then goes through these steps, each in a file of its own:
//
//  1. validate.go has each object validated by its own source's schemas and its cluster's, as new and as an update.
//  2. between.go looks at all the objects that are bound for one cluster, and roots.go at the Applications that
//     no app renders.
//  3. Package plan works out what the change does.
//  4. experiments.go has the changed apps rendered again, to find what no schema can.
//  5. report.go gives the verdict.
//
// existing.go takes the base through the same steps where that is needed to tell which findings are new.
package check

import (
	"cmp"
	"slices"
	"sync"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/internal/review/plan"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lists"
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
	// IsPlan has even a quick check look for the values that lost their effect, and for those behind hidden changes.
	IsPlan bool
	// CountsExisting tells that the report only counts the findings that the base has too.
	CountsExisting bool
	// FailOn are the actions that fail a plan.
	FailOn []string
	Clouds Clouds
}

// run is a check under way.
type run struct {
	Options
	*review.Review
	loader *snapshot.Loader
	// selected are the apps that the report is about.
	selected []*review.App
	// footnotes go into the report.
	footnotes []string
	// validated holds the validation of each *review.App.
	validated sync.Map
}

// Run checks the apps. An error is a fault of usage.
func Run(loader *snapshot.Loader, options Options) (Result, error) {
	now, base, err := loader.Load()
	if err != nil {
		return Result{}, err
	}
	r := &run{Options: options, loader: loader}
	r.Review = review.New(now, base, r.rulesOf)
	r.selected = lists.Filter(r.Apps, func(a *review.App) bool { return loader.Selects(a.Latest()) })
	r.inspect(r.selected)
	if base != nil {
		r.markExisting()
		plan.Make(r.Review, now.FollowOrphan)
	}
	r.checkCloud()
	r.experiment()
	result := r.conclude()
	r.reportCloud(&result.Report)
	return result, nil
}

// inspect finds what is wrong without a further render. Only the given apps have their objects validated.
func (r *run) inspect(apps []*review.App) {
	r.validate(apps)
	r.lookBetween()
	r.checkRoots()
	r.checkArgoCD()
	r.checkEncryption()
	r.checkValuesFiles()
}

// rulesOf returns those of an app's sources or, if it has none, those of the flags.
func (r *run) rulesOf(app *snapshot.App) review.Rules {
	planned := app.App
	if len(planned.Sources) == 0 && app.IsAddon() {
		planned = app.Addon.Of.App
	}
	if len(planned.Sources) == 0 {
		planned = r.loader.Planner.Flags()
	}
	levels := r.loader.Operator.Validation.Levels()
	levels.Level = cmp.Or(planned.Sources[len(planned.Sources)-1].Validation, levels.Level)
	return review.Rules{Levels: levels, Ignore: planned.Ignore()}
}

// judged returns an app's sources with the level that holds for the change.
func judged(a *review.App) argocd.App {
	app := a.Now.App
	app.Sources = slices.Clone(app.Sources)
	for i := range app.Sources {
		if len(a.Loosened) > 0 {
			app.Sources[i].Validation = a.Levels.Level
		}
	}
	return app
}
