package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/settings"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot/worker"
	"github.com/argocdcmp/argocd-cmp/internal/sys/fetch"
	"github.com/argocdcmp/argocd-cmp/internal/sys/git"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/internal/sys/store"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

// Request is what a command was asked.
type Request struct {
	// Planner holds the flags of the apps.
	Planner  argocd.Planner
	Operator settings.Operator
	// Dirs hold the apps. If there are Applications, the first is in their checkout.
	Dirs, Applications []string
	// Discover has the whole repository searched for roots too. Directories are checked as apps beside the
	// Applications.
	Discover    bool
	Directories []string
	// Names are globs that select among the Applications. For directories, the last is the name that they render with,
	// unless it has a slash.
	Names []string
	// Clusters are files of cluster Secrets.
	Clusters []string
	// RepoRoot is the repository's root, or empty. Repos gives the checkouts of other repositories, as URL=DIR.
	RepoRoot string
	Repos    []string
	Mirrors  []fetch.Mirror
	// Base is a git revision to compare with, or empty. RepoBases gives other ones for Repos, as URL=REF.
	Base      string
	RepoBases []string
	// BaseParameters replace the flags of their names at the base, and BaseClusters the files of cluster Secrets.
	BaseParameters []settings.Parameter
	BaseClusters   []string
	// BaseSchemas are what the flag schemas was at the base, if that differs.
	BaseSchemas []string

	// OnDisk takes the files on the disk for every revision, as a dry run does.
	OnDisk bool
	// NoRender expands the ApplicationSets, and renders no Application.
	NoRender bool
	// NoAddons leaves out what the apps' addons install.
	NoAddons bool

	// Worker is the command line of a process that calls worker.Serve.
	Worker []string
	// Progress, if set, is told as each task of a phase ends. The total may still grow.
	Progress func(phase string, done, total int)
}

// Loader makes the snapshots of one run. The origins of their objects can be used until it is closed.
type Loader struct {
	Request
	Pool *worker.Pool
	// HasApplications is false, after Load, if all apps are directories.
	HasApplications bool
	// Notes are for the user, and belong to no app.
	Notes []string

	ctx context.Context
	// comparesDirectories tells that some revision has no Applications, so that its directories are its apps.
	comparesDirectories bool
	// checkouts are as the disk has them.
	checkouts                                 []argocd.Checkout
	dirs, directories, applications, clusters []location
	// builtInAPIs holds those of a cluster without CRDs, by its version.
	builtInAPIs store.Memo[string, []string]
	// changed lists the files of the first checkout that differ from the base's.
	changed  []string
	selector selector
	// renders holds the []*Render that each task has given.
	renders sync.Map
	// sameAtBase tells whether the base would give the same for a read of the work tree.
	sameAtBase store.Memo[workspace.Read, bool]
	// addons holds the latest addonsAnswer for each app's ID.
	addons   sync.Map
	progress progress
}

// Open checks a request. An error is a fault of usage.
func Open(ctx context.Context, request Request) (_ *Loader, err error) {
	l := &Loader{Request: request, ctx: ctx, progress: progress{tell: request.Progress}}
	if len(l.Applications) > 0 && len(l.Dirs) > 1 {
		return nil, errors.New("with --app, give at most one DIR: the checkout")
	}
	if len(l.Applications) == 0 && !l.Discover {
		l.rename()
	}
	if l.selector, err = newSelector(l.Names); cmp.Or(l.Planner.Check(), err) != nil {
		return nil, cmp.Or(l.Planner.Check(), err)
	}
	for _, rule := range l.Planner.Flags().Ignore() {
		if err := finding.CheckRule(rule); err != nil && !l.OnDisk {
			return nil, fmt.Errorf("ignore: %w", err)
		}
	}
	if err := l.findCheckouts(); err != nil {
		return nil, err
	}
	network := &l.Planner.Network
	*network = l.Operator.Network
	network.Mirrors = l.Mirrors
	for _, checkout := range l.checkouts {
		network.OwnRepositories = slices.AppendSeq(network.OwnRepositories, maps.Values(git.Remotes(checkout.Clone)))
	}
	if network.Store, err = store.Make("cmp-check-"); err != nil {
		return nil, err
	}
	l.Operator.Connect(*network)
	l.Pool = worker.NewPool(ctx, l.Worker, *network)
	if l.applications, err = l.locate(l.Applications); err == nil {
		l.clusters, err = l.locate(l.Clusters)
	}
	if err == nil {
		l.directories, err = l.locate(l.Directories)
	}
	if err != nil {
		l.Close()
		return nil, err
	}
	if l.Discover {
		l.applications = append(l.applications, location{name: "."})
	}
	return l, nil
}

// Close ends the workers, and removes all temporary files.
func (l *Loader) Close() {
	l.Pool.Close()
	l.Remove()
}

// Remove is for a process that exits while work is under way.
func (l *Loader) Remove() { store.Remove(l.Planner.Network.Store) }

// Load returns the work tree, and the base if there is one. It renders only as much of the base as differs.
func (l *Loader) Load() (now, base *Snapshot, err error) {
	if now, err = l.workTree(); err != nil {
		return nil, nil, err
	}
	all := []*Snapshot{now}
	if l.Base != "" {
		if base, err = l.base(now); err != nil {
			return nil, nil, fmt.Errorf("--base: %w", err)
		}
		all = append(all, base)
	}
	if len(l.applications) > 0 {
		err = l.followAll(nil, all...)
	}
	if err == nil {
		err = l.addOtherApps(all...)
	}
	if err != nil {
		return nil, nil, cmp.Or(l.ctx.Err(), err)
	}
	var apps []*App
	for _, s := range all {
		apps = append(apps, s.Apps...)
	}
	return now, base, cmp.Or(l.ctx.Err(), l.selector.requireMatches(apps))
}

// addOtherApps adds the directories that are apps beside the Applications or for want of any, and then the addons.
func (l *Loader) addOtherApps(all ...*Snapshot) error {
	l.HasApplications = slices.ContainsFunc(all, func(s *Snapshot) bool { return len(s.Apps) > 0 })
	l.comparesDirectories = !l.HasApplications ||
		l.Discover && slices.ContainsFunc(all, func(s *Snapshot) bool { return len(s.Apps) == 0 })
	if l.HasApplications {
		if err := all[0].requireOwnSources(); err != nil {
			return err
		}
	} else {
		l.rename()
	}
	tops := l.directories
	if l.comparesDirectories && len(tops) == 0 && (l.Discover || len(l.Applications) == 0) {
		tops = l.dirs
	}
	for _, s := range all {
		if err := s.findDirectories(tops); err != nil {
			return err
		}
	}
	nameDirectories(all)
	if !l.NoAddons {
		l.addAddons(all...)
	}
	return nil
}

// requireOwnSources refuses to pass a repository whose charts and kustomizations no Application in it deploys.
func (s *Snapshot) requireOwnSources() error {
	l, urls := s.loader, map[string]bool{}
	if len(l.Applications)+len(l.directories) > 0 || len(s.Apps) == 0 || !s.hasOtherApps || l.NoRender {
		return nil
	}
	for _, app := range s.Apps {
		for _, source := range argocd.GitSourcesIn(app.Node.Object) {
			if urls[redact.URL(source.RepoURL)] = true; s.checkouts[0].StandsFor(source.RepoURL) {
				return nil
			}
		}
	}
	hidesSources := func(app *App) bool {
		return !app.IsApp() && len(app.Failures) > 0 && len(argocd.GitSourcesIn(app.Node.Object)) == 0
	}
	if slices.ContainsFunc(s.Apps, hidesSources) {
		// Some Applications are not known, and the report says why.
		return nil
	}
	failure := &finding.Failure{
		Reason: "the repository has charts or kustomizations, and none of its Applications deploys from it",
		Advice: "To check them as directories, write in .cmp.yaml:\n  dir: .", Cause: finding.Broken,
	}
	if len(urls) > 0 {
		failure.Advice += "\nIf this checkout is a fork of the repository that its Applications name, write instead:\n" +
			"  repo: {" + slices.Min(slices.Collect(maps.Keys(urls))) + ": .}"
	}
	return failure
}

// phase names the rendering of a revision.
func (s *Snapshot) phase() string { return strings.TrimSpace("rendering " + s.name) }
