package check

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/appset"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/fleet"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/sys/fetch"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// follower follows the Applications of one revision.
type follower struct {
	*run
	tree *tree
	// versions holds a *version for each *fleet.Node that has been followed.
	versions sync.Map
}

// walk follows all that the named paths hold, or as much as enough asks for. enough may be nil.
func (f *follower) walk(enough func(*fleet.Fleet) bool) error {
	roots, err := f.roots()
	if err != nil {
		return err
	}
	f.tree.planner.Ancestry.IsChild = f.namesTheCheckout(roots)
	walk := fleet.Walk{
		Follow:  f.follow,
		Enough:  enough,
		Planned: func(calls int) { f.progress.expect(f.tree.phase, calls) },
	}
	walk.Given.KustomizeBuildOptions = f.Planner.KustomizeBuildOptions
	if walk.Given.Clusters, err = f.givenClusters(); err != nil {
		return fmt.Errorf("--clusters: %w", err)
	}
	if f.tree.fleet, err = walk.Run(roots); err != nil {
		return pipeline.RenderError{Err: err}
	}
	for _, node := range f.tree.fleet.Nodes {
		v := f.versionOf(node)
		v.note(node.Err)
		if node.Limit != nil {
			v.note(pipeline.RenderError{Err: node.Limit})
		}
		f.tree.versions = append(f.tree.versions, v)
	}
	f.tree.takeNames()
	return f.ctx.Err()
}

// namesTheCheckout tells whether a root has one of the checkout's remotes as a source. Roots with other URLs are
// then no more taken for the checkout than children are.
func (f *follower) namesTheCheckout(roots []fleet.Found) bool {
	root, _ := f.Planner.Root(f.Dirs[0]) // begin has reported a fault
	tried := map[string]bool{}
	for _, found := range roots {
		if !argocd.IsApplication(found.Object) {
			continue
		}
		application, _ := argocd.NewApplication(found.Object) // a broken one has no sources
		for _, source := range application.Sources() {
			if root != "" && !tried[source.RepoURL] && argocd.IsCheckoutOf(root, source.RepoURL) {
				return true
			}
			tried[source.RepoURL] = true
		}
	}
	return false
}

func (f *follower) versionOf(node *fleet.Node) *version {
	stored, _ := f.versions.LoadOrStore(node, &version{node: node})
	return stored.(*version)
}

func (t *tree) takeNames() {
	for _, v := range t.versions {
		v.id, v.name = v.node.ID, v.node.Name
	}
}

func (f *follower) roots() ([]fleet.Found, error) {
	var roots []fleet.Found
	seen := map[string]bool{}
	for _, path := range f.Applications {
		if f.tree.lacks(path) {
			continue
		}
		all, err := readOnce(f.run, f.tree.path(path), func(file string) ([]fleet.Found, error) {
			return fleet.Find(file, f.label(path))
		})
		if err != nil {
			return nil, err
		}
		if len(all) == 0 && !f.tree.isBase() {
			return nil, fmt.Errorf("%s holds no Argo CD Application or ApplicationSet", f.label(path))
		}
		// Two paths may lead to one file.
		roots = append(roots, those(all, func(found fleet.Found) bool { return !seen[found.File] })...)
		for _, found := range all {
			seen[found.File] = true
		}
	}
	return roots, nil
}

func (f *follower) givenClusters() ([]appset.Cluster, error) {
	var all []appset.Cluster
	for _, path := range f.Clusters {
		if f.tree.lacks(path) {
			continue
		}
		clusters, err := readOnce(f.run, f.tree.path(path), func(file string) ([]appset.Cluster, error) {
			return fleet.ReadClusters(file, f.label(path))
		})
		if err != nil && !f.tree.isBase() {
			return nil, err
		}
		all = append(all, clusters...)
	}
	return all, nil
}

// readOnce remembers what a path gave, since a pipe gives it only once. Nor does it wait for a pipe for ever.
func readOnce[Content any](r *run, path string, read func(string) ([]Content, error)) ([]Content, error) {
	if content, found := r.named[path].([]Content); found {
		return content, nil
	}
	var (
		content []Content
		done    = make(chan error, 1)
		limit   = r.Operator.Limits.Timeout
	)
	go func() {
		var err error
		content, err = read(path)
		done <- err
	}()
	select {
	case err := <-done:
		r.named[path] = content
		return content, err
	case <-r.ctx.Done():
		return nil, r.ctx.Err()
	case <-time.After(cmp.Or(limit, math.MaxInt64)):
		err := fmt.Errorf("timed out after %s during reading %s; the limit is CMP_TIMEOUT", limit, r.label(path))
		return nil, pipeline.RenderError{Err: err}
	}
}

func (f *follower) follow(node *fleet.Node, instance fleet.Instance) fleet.Output {
	defer f.progress.finishOne()
	v := &version{node: node}
	defer f.versions.Store(node, v)
	if node.IsSet() {
		return f.expand(v, instance)
	}
	if f.NoRender {
		return fleet.Output{}
	}
	if err := f.plan(v, instance); err != nil {
		v.note(err)
		return fleet.Output{}
	}
	v.rendered(f.render(f.tree, v.app))
	return fleet.Output{Deploys: v.deploys(), Objects: v.objects()}
}

// plannerAbove returns the planner that a node inherits.
func (f *follower) plannerAbove(node *fleet.Node) pipeline.Planner {
	if node.Parent == nil {
		return f.tree.planner
	}
	return f.versionOf(node.Parent).below
}

func (f *follower) plan(v *version, instance fleet.Instance) (err error) {
	planner, dir := f.plannerAbove(v.node), f.tree.path(f.Dirs[0])
	v.below = planner.Below(v.node.Application, dir)
	if f.isAskedFor(v.node) {
		planner.Namespace = f.Planner.Namespace
	} else {
		planner = withoutValues(planner)
	}
	downloads := &watchedDownloads{Downloads: planner.Downloads}
	planner.KustomizeBuildOptions, planner.Downloads = instance.KustomizeBuildOptions, downloads
	if v.app, err = planner.Application(v.node.Application, dir); err != nil && downloads.failed {
		return pipeline.RenderError{Err: err}
	}
	return err
}

// isAskedFor tells whether --name selects a node or, without that flag, whether it is written in a named path.
func (f *follower) isAskedFor(node *fleet.Node) bool {
	if len(f.selector) > 0 {
		return f.selector.mayMatch(node)
	}
	holds := func(path string) bool { return workspace.Below(node.File, f.tree.path(path)) }
	return slices.ContainsFunc(f.Applications, holds)
}

// withoutValues takes away the flags that are meant for one app, and would break the apps above and below it.
func withoutValues(planner pipeline.Planner) pipeline.Planner {
	planner.Env, planner.Namespace = nil, ""
	planner.Parameters = those(planner.Parameters, func(parameter argocd.Parameter) bool {
		name := parameter.Name
		isToggle := strings.HasPrefix(name, "helm-skip-") || strings.HasPrefix(name, "helm-ignore-")
		return isToggle || name != "renderer" && !strings.HasPrefix(name, "helm-") && !strings.HasPrefix(name, "ytt-")
	})
	return planner
}

// watchedDownloads tells an input that could not be fetched from a fault in the Application.
type watchedDownloads struct {
	argocd.Downloads
	failed bool
}

func (w *watchedDownloads) Repository(address argocd.SourceAddress) (argocd.Checkout, error) {
	checkout, err := w.Downloads.Repository(address)
	w.failed = w.failed || err != nil
	return checkout, err
}

func (w *watchedDownloads) Chart(chart fetch.Chart) (argocd.Checkout, error) {
	checkout, err := w.Downloads.Chart(chart)
	w.failed = w.failed || err != nil
	return checkout, err
}

// deploys returns the Applications and ApplicationSets among the app's objects. Of two with one name, the last counts.
func (v *version) deploys() []fleet.Found {
	var all []fleet.Found
	index := map[manifest.Ref]int{}
	for _, object := range v.objects() {
		if !fleet.IsDeployer(object) || apply.Skipped(object) {
			continue
		}
		place := v.render.Places[object.Ref()]
		object.Origin = knownOrigin{object.Origin, place.Position}
		file := filepath.Join(v.app.Sources[place.Source].Root, place.File)
		found := fleet.Found{Object: object, At: place.Position, File: file}
		if i, repeated := index[object.Ref()]; repeated {
			all[i] = found
		} else {
			index[object.Ref()], all = len(all), append(all, found)
		}
	}
	return all
}

// knownOrigin answers for the whole object without asking a worker.
type knownOrigin struct {
	fields manifest.Origin
	whole  manifest.Position
}

func (o knownOrigin) Locate(path manifest.Path) manifest.Position {
	if len(path) > 0 {
		if at := o.fields.Locate(path); at.Line > 0 {
			return at
		}
	}
	return o.whole
}

func (f *follower) expand(v *version, instance fleet.Instance) (output fleet.Output) {
	set := v.node.Object
	v.below = f.plannerAbove(v.node)
	answer := f.pool.Expand(v.below, set, f.tree.path(f.Dirs[0]), instance.Clusters)
	if answer.Failure != nil {
		reason := set.Ref().String() + ": " + answer.Failure.Reason
		v.note(pipeline.RenderError{Err: &manifest.Error{Position: v.node.At, Reason: reason}})
	}
	for _, fault := range answer.Expansion.Faults {
		v.note(pipeline.RenderError{Err: fault.In(set)})
	}
	for _, generated := range answer.Expansion.Applications {
		output.Deploys = append(output.Deploys, fleet.Found{Object: generated.Object(set), At: v.node.At, File: v.node.File})
	}
	return output
}
