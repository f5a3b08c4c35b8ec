// Package check renders and validates many apps for CI. The libraries keep global state and cannot be interrupted,
// so the work is done by processes, one for each core, of which any may die without harm to the rest.
package check

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline/settings"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/review/revision"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

// Check is one run of the command.
type Check struct {
	Planner  pipeline.Planner
	Operator settings.Operator
	// Dirs hold the apps. If there are Applications, the first is in their checkout.
	Dirs, Applications []string
	// Base is a git revision to compare with, or empty.
	Base string
	// Quick leaves out the renders that find unused values and unstable output.
	Quick bool
	// Worker is the command line of a process that calls Serve.
	Worker []string
	// Progress is told as each task of a phase ends.
	Progress func(phase string, done, total int)
}

// Fault is the worst reason that an app had no verdict.
type Fault int

// The faults, from the least.
const (
	NoFault Fault = iota
	BadSetting
	NotRendered
)

// Run returns the report on all apps. An error is a fault of usage.
func (c Check) Run(ctx context.Context) (report.Report, Fault, error) {
	if err := c.resolve(); err != nil {
		return report.Report{}, NoFault, err
	}
	now, then := tree{Planner: c.Planner}, tree{Planner: c.Planner}
	if c.Base != "" {
		scratch, err := os.MkdirTemp("", "cmp-base-")
		if err == nil {
			defer os.RemoveAll(scratch)
			then.copies, err = c.copyBase(ctx, scratch)
		}
		if err != nil {
			return report.Report{}, NoFault, fmt.Errorf("--base: %w", err)
		}
	}
	workers := newPool(ctx, c.Worker, c.Progress)
	defer workers.close()

	all, err := c.entries(now)
	if err != nil {
		return report.Report{}, NoFault, err
	}
	present := map[string]bool{}
	for _, e := range all {
		present[e.key] = true
	}
	workers.each("rendering", all, func(e *entry) *Task { return &Task{Kind: judge, App: e.app} })
	entries := withoutParts(all)
	if !c.Quick {
		workers.each("trying values", entries, func(e *entry) *Task { return &Task{Kind: tryValues, App: e.app} })
	}
	if c.Base != "" {
		earlier, err := c.entries(then)
		if err != nil {
			return report.Report{}, NoFault, err
		}
		entries = c.compare(workers, entries, earlier, present)
	}
	return c.report(entries), worstFault(entries), ctx.Err()
}

// resolve makes the paths absolute, and finds the faults that would otherwise be reported for every app.
func (c *Check) resolve() (err error) {
	if err := c.Planner.Check(); err != nil {
		return err
	}
	for _, dir := range c.Dirs {
		if _, err := c.Planner.Root(dir); err != nil {
			return err
		}
	}
	if len(c.Applications) > 0 && len(c.Dirs) > 1 {
		return errors.New("with --app, give at most one DIR: the checkout")
	}
	root := []string{c.Planner.RepoRoot}
	for _, paths := range [][]string{c.Dirs, c.Applications, root} {
		for i, written := range paths {
			if written == "" {
				continue
			}
			if paths[i], err = workspace.Physical(written); err != nil {
				return fmt.Errorf("%s: %w", written, errors.Unwrap(err))
			}
		}
	}
	c.Planner.RepoRoot = root[0]
	return nil
}

func (c Check) entries(t tree) ([]*entry, error) {
	if len(c.Applications) > 0 {
		root, err := c.Planner.Root(c.Dirs[0])
		if root == "" {
			root = c.Dirs[0]
		}
		if err != nil {
			return nil, err
		}
		return t.applications(c.Applications, root)
	}
	return t.directories(c.Dirs)
}

func (c Check) copyBase(ctx context.Context, scratch string) (map[string]string, error) {
	scratch, err := workspace.Physical(scratch)
	if err != nil {
		return nil, err
	}
	git, copies := revision.Git{Environ: c.Planner.Environ, Offline: c.Operator.Network.Offline}, map[string]string{}
	for _, dir := range c.Dirs {
		root, err := c.Planner.Root(dir)
		if err == nil && root == "" {
			err = fmt.Errorf("%s is in no git repository", dir)
		}
		if err == nil && copies[root] == "" {
			copies[root], err = git.Copy(ctx, root, c.Base, scratch)
		}
		if err != nil {
			return nil, err
		}
	}
	return copies, nil
}

// compare judges each app's change, and adds an entry for each app that is gone.
func (c Check) compare(workers *pool, entries, earlier []*entry, present map[string]bool) []*entry {
	before := map[string]*entry{}
	for _, e := range earlier {
		before[e.key] = e
	}
	if slices.ContainsFunc(earlier, func(e *entry) bool { return !present[e.key] }) {
		// What is gone may have been only a base.
		workers.each("rendering "+c.Base, earlier, func(e *entry) *Task { return &Task{Kind: judge, App: e.app} })
		for _, e := range withoutParts(earlier) {
			if !present[e.key] && e.Fault == NoFault && e.app.Sources != nil {
				entries = append(entries, &entry{name: e.name, key: e.key, file: e.file, gone: true})
			}
		}
	}
	workers.each("comparing with "+c.Base, entries, func(e *entry) *Task {
		task := &Task{Kind: compare, App: e.app}
		if old := before[e.key]; old != nil && old.app.Sources == nil {
			e.Findings = append(e.Findings, incomplete(notCompared, errors.New(old.Findings[0].Message)))
			return nil
		} else if old != nil {
			task.Before = old.app
		}
		return task
	})
	return entries
}

func (c Check) report(entries []*entry) report.Report {
	var all report.Report
	slices.SortFunc(entries, func(a, b *entry) int { return strings.Compare(a.name, b.name) })
	for _, e := range entries {
		// The workers have weighed all other findings.
		options, gaps := c.Operator.Validation, slices.DeleteFunc(slices.Clone(e.Findings), func(f validate.Finding) bool { return f.Code != codeIncomplete })
		options.Level = c.Planner.Level(e.app, options.Level)
		_, failed := options.Judge(gaps)
		app := report.App{Name: e.name, Summary: e.Summary, Failed: e.Failed || failed, Changes: e.Changes}
		for _, finding := range e.Findings {
			all.Findings = append(all.Findings, e.place(finding))
		}
		all.Apps, all.Summary, all.Failed = append(all.Apps, app), all.Summary.Plus(app.Summary), all.Failed || app.Failed
	}
	return all
}

// place gives a finding its app, and a file that a CI system can annotate.
func (e *entry) place(finding validate.Finding) validate.Finding {
	finding.App = e.name
	switch {
	case finding.File == "plugin.env" || settings.IsName(finding.File):
		finding.Message += " (in " + finding.File + ")"
		finding.File, finding.Line = e.file, 0
	case finding.File == "":
		finding.File = e.file
	case e.dir != "" && e.app.Sources != nil && e.app.Sources[0].Root == "" && !strings.Contains(finding.File, "://") && !filepath.IsAbs(finding.File):
		// Outside a repository, files are named relative to their app.
		finding.File = path.Join(e.name, finding.File)
	}
	return finding
}

func worstFault(entries []*entry) (worst Fault) {
	for _, e := range entries {
		worst = max(worst, e.Fault)
	}
	return worst
}
