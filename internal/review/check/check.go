// Package check renders and validates all the apps of a repository, and compares them with a base revision.
//
// [Check.Run] goes through these steps, each in a file of its own:
//
//  1. directories.go or applications.go finds the apps, and renders.go has each rendered and validated.
//  2. definitions.go validates again where another app defines a kind for the same cluster.
//  3. base.go copies the base revision. Step 1 runs on it, and renders only the apps whose inputs have changed.
//  4. entries.go pairs the two revisions of each app, and changes.go judges the change.
//  5. between.go looks at all the objects that are bound for one cluster.
//  6. experiments.go has the changed apps rendered again, to find what no schema can.
//  7. roots.go looks at the Applications that no app renders.
//  8. report.go weighs all findings.
package check

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline/settings"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/internal/review/worker"
	"github.com/argocdcmp/argocd-cmp/internal/sys/fetch"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

// Check is what a command was asked.
type Check struct {
	Planner  pipeline.Planner
	Operator settings.Operator
	// Dirs hold the apps. If there are Applications, the first is in their checkout.
	Dirs, Applications []string
	// Names are globs that select among the Applications. For directories, the last is the name that they render with.
	Names []string
	// Clusters are files of cluster Secrets.
	Clusters []string
	// Base is a git revision to compare with, or empty. RepoBases gives other ones for --repo checkouts, as URL=REF.
	Base      string
	RepoBases []string
	// Quick leaves out the renders that find idle input and unstable output.
	Quick bool
	// NoRender has List expand the ApplicationSets, and render no Application.
	NoRender bool
	// Worker is the command line of a process that calls worker.Serve.
	Worker []string
	// Progress, if set, is told as each task of a phase ends. The total may still grow.
	Progress func(phase string, done, total int)
}

// Result is the outcome of a run.
type Result struct {
	Report report.Report
	// Apps has all apps, selected or not. The origins of their objects can no longer be used.
	Apps  []review.App
	Fault Fault
	// Notes are for the user, and belong to no app. Details tells how each app was rendered.
	Notes   []string
	Details string
}

// Fault is the worst reason that an app had no verdict.
type Fault int

// The faults, from the least.
const (
	NoFault Fault = iota
	BadSetting
	NotRendered
)

// run is a Check under way.
type run struct {
	Check
	ctx      context.Context
	pool     *worker.Pool
	selector selector
	renders  renders
	progress progress
	// onlyRender is set if no verdict is wanted.
	onlyRender bool
	// named holds what each path of the command line gave.
	named map[string]any
	// parts are the directories that are not checked by themselves, because they serve other apps.
	parts []string
	notes []string
}

// Run checks the apps. An error is a fault of usage.
func (c Check) Run(ctx context.Context) (Result, error) {
	r, err := c.begin(ctx)
	if err != nil {
		return Result{}, err
	}
	defer r.close()
	var base *tree
	if c.Base != "" {
		if base, err = r.copyBase(); err != nil {
			return Result{}, fmt.Errorf("--base: %w", err)
		}
	}
	entries, err := r.entries(base)
	if err != nil {
		return Result{}, err
	}
	r.applyDefinitions(entries)
	if base != nil {
		r.compare(entries)
	}
	apps := reviewed(entries)
	r.lookBetween(entries, apps)
	if base != nil {
		r.explainChanges(entries, apps)
	}
	r.experiment(entries)
	r.inspectRoots(entries)
	result := r.conclude(entries)
	result.Apps = apps
	return result, ctx.Err()
}

// begin finds the faults that would otherwise be reported for every app.
func (c Check) begin(ctx context.Context) (*run, error) {
	if len(c.Applications) > 0 && len(c.Dirs) > 1 {
		return nil, errors.New("with --app, give at most one DIR: the checkout")
	}
	if len(c.Applications) == 0 && len(c.Names) > 0 {
		c.Planner.Name, c.Names = c.Names[len(c.Names)-1], nil
	}
	if err := c.Planner.Check(); err != nil {
		return nil, err
	}
	if err := c.resolve(); err != nil {
		return nil, err
	}
	selector, err := newSelector(c.Names)
	if err != nil {
		return nil, err
	}
	network := c.Operator.Network
	client := fetch.New(fetch.Config{
		AllowedHosts: network.AllowedHosts, Offline: network.Offline, CacheDir: network.CacheDir, Environ: network.Environ,
	})
	c.Planner.Downloads = argocd.NewDownloads(ctx, client)
	r := &run{Check: c, ctx: ctx, pool: worker.NewPool(ctx, c.Worker), selector: selector}
	r.progress.tell, r.named = c.Progress, map[string]any{}
	return r, nil
}

func (r *run) close() {
	r.pool.Close()
	r.Planner.Downloads.Close()
}

// resolve makes the paths absolute and free of links, so that the base's copy of each can be found.
func (c *Check) resolve() (err error) {
	for _, dir := range c.Dirs {
		if _, err := c.Planner.Root(dir); err != nil {
			return err
		}
	}
	for _, paths := range []*[]string{&c.Dirs, &c.Applications, &c.Clusters} {
		*paths = slices.Clone(*paths)
		for i, written := range *paths {
			if (*paths)[i], err = physical(written); err != nil {
				return err
			}
		}
	}
	if c.Planner.RepoRoot != "" {
		if c.Planner.RepoRoot, err = physical(c.Planner.RepoRoot); err != nil {
			return err
		}
	}
	c.Planner.Repos = withCheckouts(c.Planner.Repos, func(dir string) string {
		// A checkout that is missing fails only the apps that need it.
		if resolved, err := physical(dir); err == nil {
			return resolved
		}
		return dir
	})
	return nil
}

func physical(written string) (string, error) {
	info, err := os.Stat(written)
	if err != nil {
		return "", fmt.Errorf("%s: %w", written, errors.Unwrap(err))
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		// The name of a shell's <(command) is a link that leads to no path.
		return filepath.Abs(written)
	}
	return workspace.Physical(written)
}
