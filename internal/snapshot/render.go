package snapshot

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/appset"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/fleet"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/addons"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot/worker"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lazy"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func init() { worker.Register[renderTask]() }

// Render is a worker's answer about one app. It is never changed.
type Render struct {
	pipeline.Draft
	// Places tells, by an object's index, where each Application and ApplicationSet was written, and roughly where each
	// addon and each object of a chart was.
	Places map[int]manifest.Position
	// SpecDirs are the directories of spec schemas that the sources have, those that they only refer to included.
	SpecDirs []SpecDir
	// Reads is all that the render asked of any repository.
	Reads []workspace.Read

	// IsWhole tells that there was no failure.
	IsWhole bool
	failure *finding.Failure
	// from is the revision that was rendered, and apis is what its cluster was taken to have.
	from *Snapshot
	apis []string
}

// renderTask renders an Application or, if that has no Data, a directory.
type renderTask struct {
	Planner     argocd.Planner
	Application manifest.Object
	Dir         string
	// OnlyPlan stops before the render.
	OnlyPlan bool
}

func (t renderTask) Run(ctx context.Context, s *worker.Session, answer *Render) (err error) {
	defer s.Watch()()
	defer recordReads(&answer.Reads, &err)()
	defer func() {
		if err != nil && t.Application.Data == nil {
			mayReadBelow(t.Planner.Checkouts[0], []string{t.Dir})
		} else if err != nil {
			mayRead(ctx, t.Planner.Repositories, t.Application)
		}
	}()
	s.Stage("reading the sources")
	if t.Application.Data == nil {
		answer.App, err = t.Planner.Directory(ctx, t.Dir)
	} else {
		application, _ := argocd.NewApplication(t.Application) // The walk follows no broken one.
		answer.App, err = t.Planner.Application(ctx, application)
	}
	if err != nil || t.OnlyPlan {
		return err
	}
	if answer.Draft, err = s.Render(ctx, answer.App); err != nil {
		err = cmp.Or(lackingAPI(ctx, s, answer.Draft), err)
	}
	answer.Places, answer.SpecDirs = map[int]manifest.Position{}, specDirsOf(answer.App)
	for i, object := range answer.Objects {
		if fleet.IsDeployer(object) {
			answer.Places[i] = object.Origin.Locate(nil)
		} else if addons.IsAddon(object) || answer.Chart != "" && answer.SourceOf[i] == 0 {
			// A line in a template would cost a render.
			answer.Places[i] = manifest.Roughly(object.Origin, nil)
		}
	}
	for _, source := range answer.App.Sources {
		holdsAPIs := func(value string) bool { return strings.Contains(value, strings.Join(source.Facts.APIVersions, ",")) }
		answer.Asked.AllAPIs = answer.Asked.AllAPIs || slices.ContainsFunc(slices.Collect(maps.Values(source.Env)), holdsAPIs)
	}
	answer.Screen()
	s.Locate(&answer.Draft)
	answer.Details += fmt.Sprintln("time:", s.Stages)
	return err
}

// lackingAPI returns a skip for an app that failed only for want of an API which its cluster may well have.
func lackingAPI(ctx context.Context, s *worker.Session, failed pipeline.Draft) error {
	for _, api := range failed.App.UnknownAPIs(failed.Asked.APIs) {
		if _, err := s.Render(ctx, failed.App.WithAPIs(api)); err == nil {
			return finding.Skip("its chart fails without the API %s, and no app renders a CRD of that group; "+
				"if the cluster has it, say so with --api-versions", api)
		}
	}
	return nil
}

// render gives an app its render. That is an earlier one, of either revision, if none of its inputs differs.
func (s *Snapshot) render(app *App, task renderTask) {
	l, apis := s.loader, s.apisOf(app)
	task.Planner.ClusterAPIs = apis
	key, _ := json.Marshal([]any{task.Planner, task.Application.Data, l.onDisk(app.dir)}) // It is plain data.
	stored, _ := l.renders.Load(string(key))
	earlier, _ := stored.([]*Render)
	isSame := func(r *Render) bool { return r.Asked.SameAnswers(r.apis, apis) && (r.from == s || s.wouldGive(r)) }
	if i := slices.IndexFunc(earlier, isSame); i >= 0 {
		app.Render = earlier[i]
	} else {
		r, failure := worker.Ask(l.Pool, task)
		r.IsWhole, r.failure, r.from, r.apis = failure == nil, failure, s, apis
		if l.Pool.SetOrigins(r.Objects, r.App, r.Places); failure != nil {
			r.Objects = nil
		}
		app.Render = &r
		l.renders.Store(string(key), append(slices.Clip(earlier), &r))
	}
	app.Failures = nil
	app.fail(cmp.Or(s.misnamedCluster(app), app.failure))
}

// misnamedCluster returns a skip for an app that lacks a file named for in-cluster, if that name was only assumed.
// A Secret outside Git may give Argo CD's own cluster another.
func (s *Snapshot) misnamedCluster(app *App) *finding.Failure {
	if app.failure == nil || app.failure.Cause != finding.Broken || app.Node == nil || app.Node.Set() == nil {
		return nil
	}
	failures := s.appOf(app.Node.Set()).Failures
	i := slices.IndexFunc(failures, func(failure *finding.Failure) bool { return failure.Need == appset.NeedsSecrets })
	isLacking := func(read workspace.Read) bool {
		name, checkout := upToInCluster().FindString(read.Name), app.from.checkoutAt(read.Root)
		return name != "" && checkout >= 0 && path.Base(name)[0] != '.' && s.lacks(location{checkout: checkout, name: name})
	}
	if i < 0 || !slices.ContainsFunc(app.Reads, isLacking) {
		return nil
	}
	return failures[i]
}

// upToInCluster matches a path as far as the first element that has that name in it.
var upToInCluster = lazy.Regexp(`^.*?` + appset.InClusterName + `[^/]*`)

// wouldGive tells whether this revision has all that another one's render read, and lacks all that it did not find.
func (s *Snapshot) wouldGive(other *Render) bool {
	// A worker that died has not said what it read.
	return (other.IsWhole || other.failure.Cause != finding.Unavailable) && s.ReadsAlike(other.from, other.Reads)
}

// ReadsAlike tells whether some reads of the work tree would give the same in this revision.
func (s *Snapshot) ReadsAlike(now *Snapshot, reads []workspace.Read) bool {
	return !slices.ContainsFunc(reads, func(read workspace.Read) bool {
		i := now.checkoutAt(read.Root)
		if i < 0 {
			return false
		}
		same, _ := s.loader.sameAtBase.Get(read, func() (bool, error) { return read.SameIn(s.checkouts[i].Root), nil })
		return !same
	})
}

// checkoutAt returns the index of the checkout whose files this revision has in a directory, or -1.
func (s *Snapshot) checkoutAt(dir string) int {
	return slices.IndexFunc(s.checkouts, func(checkout argocd.Checkout) bool { return checkout.Dir == dir })
}

// isLacking tells whether the app is skipped for a submodule.
func (a *App) isLacking() bool {
	return slices.ContainsFunc(a.Reads, func(read workspace.Read) bool { return read.Lacking != "" })
}

// RootOf returns where this revision has the files of one of an app's reads. It reports false for a read outside the
// user's own checkouts, such as one in a chart that was downloaded.
func (s *Snapshot) RootOf(app *App, read workspace.Read) (workspace.Root, bool) {
	if app.from == nil {
		return workspace.Root{}, false
	}
	if i := app.from.checkoutAt(read.Root); i >= 0 {
		return s.checkouts[i].Root, true
	}
	return app.dir.outside, read.Root == app.dir.outside.Dir
}
