package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/appset"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/fleet"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/settings"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot/worker"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func init() { worker.Register[expandTask]() }

// followAll follows the Applications of each revision, or as many as enough asks for. enough may be nil.
func (l *Loader) followAll(enough func(*fleet.Fleet) bool, all ...*Snapshot) error {
	if err := findRoots(all); err != nil {
		return err
	}
	var fleets []*fleet.Fleet
	for _, s := range all {
		if err := s.walk(enough); err != nil {
			return err
		}
		fleets = append(fleets, s.fleet)
	}
	if len(l.Applications) > 0 && l.selector.renames(fleets) && l.rename() {
		return l.followAll(enough, all...)
	}
	fleet.Settle(fleets...)
	for _, s := range all {
		s.Apps = s.appsOf(s.fleet)
		for _, app := range s.Apps {
			app.Render = cmp.Or(s.failedStarts[app.Node.Start], app.Render)
			app.fail(app.Node.Failure)
			app.fail(app.Node.Limit)
		}
		s.gather(s.Apps)
	}
	for i, s := range all {
		s.dropShelved(all[len(all)-1-i].ByID())
	}
	if off := all[0].fleet.SwitchedOff; len(off) > 0 {
		where := off[0].At.File
		if len(off) > 1 {
			where += fmt.Sprintf(" (and %d more)", len(off)-1)
		}
		l.Notes = append(l.Notes, "nothing deploys the Application in "+where+", so it is left out; --app FILE adds it")
	}
	return nil
}

// dropShelved leaves out the broken roots that an app deploys in the other revision. Such a file has been put aside.
func (s *Snapshot) dropShelved(others map[string]*App) {
	s.Apps = slices.DeleteFunc(s.Apps, func(app *App) bool {
		return app.Node.Parent == nil && app.IsApp() && !app.Node.IsNamed && app.Cause() == finding.Broken &&
			others[app.ID] != nil && others[app.ID].Parent() != ""
	})
}

// walk follows the roots that are written in files, and then also those of the kustomizations and charts that no app
// has turned out to render.
func (s *Snapshot) walk(enough func(*fleet.Fleet) bool) (err error) {
	l := s.loader
	walk := fleet.Walk{
		Follow: s.follow, Enough: enough, Given: fleet.Instance{Config: l.Planner.ArgoCD},
		Planned: func(calls int) { l.progress.expect(s.phase(), calls) },
		Stale: func(all *fleet.Fleet) (nodes []*fleet.Node) {
			for _, app := range s.gather(s.appsOf(all)) {
				nodes = append(nodes, app.Node)
			}
			return nodes
		},
	}
	if walk.Given.Clusters, err = s.givenClusters(); err != nil {
		return err
	}
	for {
		l.guessRepository(s, s.roots)
		if s.fleet, err = walk.Run(s.roots); err != nil {
			return pipeline.RenderError{Err: err}
		}
		named, rendered := s.dirsOfApps(s.appsOf(s.fleet))
		starts := slices.DeleteFunc(s.starts, func(at start) bool {
			return rendered[l.onDisk(at.dir)] || at.IsChart && named[l.onDisk(at.dir)]
		})
		if s.starts = nil; len(starts) == 0 {
			return l.ctx.Err()
		}
		s.roots = append(s.roots, s.renderStarts(starts)...)
	}
}

// dirsOfApps returns the directories that some apps name or build on, and those of the apps that are rendered.
func (s *Snapshot) dirsOfApps(apps []*App) (named, rendered map[string]bool) {
	named, rendered = map[string]bool{}, map[string]bool{}
	for _, app := range apps {
		for _, dir := range s.dirsOf(app) {
			named[dir], rendered[dir] = true, rendered[dir] || app.IsRendered()
		}
	}
	return named, rendered
}

func (s *Snapshot) dirsOf(app *App) (dirs []string) {
	for _, source := range app.Node.Application.Sources() {
		for i, checkout := range s.checkouts {
			if source.Chart == "" && source.Path != "" && checkout.StandsFor(source.RepoURL) {
				for _, name := range append([]string{source.Path}, app.Uses...) {
					dirs = append(dirs, s.loader.onDisk(location{checkout: i, name: name}))
				}
			}
		}
	}
	return dirs
}

// BuildsOn tells whether an Application names a directory, or uses it.
func (a *App) BuildsOn(dir *App) bool {
	return a.from != nil && slices.Contains(a.from.dirsOf(a), dir.ID)
}

// appsOf returns the app of each node, with the node's present names.
func (s *Snapshot) appsOf(all *fleet.Fleet) []*App {
	apps := make([]*App, len(all.Nodes))
	for i, node := range all.Nodes {
		apps[i] = s.appOf(node)
		apps[i].ID, apps[i].Name, apps[i].Cluster = node.ID, node.Name, node.Cluster
	}
	return apps
}

func (s *Snapshot) appOf(node *fleet.Node) *App {
	stored, _ := s.byNode.LoadOrStore(node, &App{Node: node, Render: &Render{}})
	return stored.(*App)
}

func (s *Snapshot) follow(node *fleet.Node, instance fleet.Instance) fleet.Output {
	defer s.loader.progress.finishOne()
	app := &App{Node: node, Cluster: node.Cluster, Render: &Render{}}
	defer s.byNode.Store(node, app)
	if node.IsSet() {
		return s.expand(app, instance)
	}
	if !s.loader.NoRender {
		s.render(app, renderTask{Planner: s.plannerOf(node, instance), Application: node.Object})
	}
	return fleet.Output{
		Deploys: app.deploys(), Objects: app.Objects, Installs: s.installedBy(app), Dirs: s.dirsOf(app),
		IsWhole:   app.IsWhole,
		IsSkipped: s.loader.NoRender || app.Cause() == finding.Skipped || app.Cause() == finding.Unavailable,
	}
}

// plannerOf takes away the flags that are meant for one app, and would break the apps above and below it.
func (s *Snapshot) plannerOf(node *fleet.Node, instance fleet.Instance) argocd.Planner {
	planner := s.planner()
	planner.Checkouts, planner.ArgoCD = s.checkouts, instance.Config
	if node.Parent != nil {
		planner.Name = ""
	}
	if s.loader.isAskedFor(node) && !s.givesRootValues {
		return planner
	}
	return withoutValues(planner)
}

// planner returns the flags as they hold for this revision.
func (s *Snapshot) planner() argocd.Planner {
	planner, own := s.loader.Planner, s.loader.BaseParameters
	if s.name != "" {
		planner.Parameters = append(slices.DeleteFunc(slices.Clone(planner.Parameters), func(p settings.Parameter) bool {
			return slices.ContainsFunc(own, func(earlier settings.Parameter) bool { return earlier.Name == p.Name })
		}), own...)
	}
	return planner
}

func hasValues(planner argocd.Planner) bool {
	return len(planner.Env) > 0 || len(withoutValues(planner).Parameters) < len(planner.Parameters)
}

func withoutValues(planner argocd.Planner) argocd.Planner {
	planner.Env, planner.Namespace = nil, ""
	planner.Parameters = slices.DeleteFunc(slices.Clone(planner.Parameters), func(parameter settings.Parameter) bool {
		name := parameter.Name
		isToggle := strings.HasPrefix(name, "helm-skip-") || strings.HasPrefix(name, "helm-ignore-")
		return !isToggle && (name == "renderer" || strings.HasPrefix(name, "helm-") || strings.HasPrefix(name, "ytt-"))
	})
	return planner
}

// isAskedFor tells whether --name selects a node or, without that flag, whether it is written in a named path.
func (l *Loader) isAskedFor(node *fleet.Node) bool {
	if len(l.selector) > 0 {
		return l.selector.mayMatch(node)
	}
	return slices.ContainsFunc(l.applications, func(at location) bool { return workspace.Below(node.File, l.onDisk(at)) })
}

// deploys returns the Applications and ApplicationSets among the app's objects. Of two with one name, the last counts.
func (a *App) deploys() []fleet.Found {
	var all []fleet.Found
	index := map[manifest.Ref]int{}
	for i, object := range a.Objects {
		if !fleet.IsDeployer(object) || apply.Skipped(object) {
			continue
		}
		at, root := a.Places[i], a.App.Sources[a.SourceOf[i]].Root
		found := fleet.Found{Object: object, At: at, File: at.File}
		if checkout := a.from.checkoutAt(root.Dir); checkout >= 0 {
			found.File = a.from.loader.onDisk(location{checkout: checkout, name: strings.TrimPrefix(at.File, root.Label)})
		}
		if i, repeated := index[object.Ref()]; repeated {
			all[i] = found
		} else {
			index[object.Ref()], all = len(all), append(all, found)
		}
	}
	return all
}

// expandTask generates the Applications of an ApplicationSet, whose templates may run without end like any other.
type expandTask struct {
	Repositories argocd.Repositories
	Set          manifest.Object
	fleet.Instance
}

type expansion struct {
	appset.Result
	Reads []workspace.Read
}

func (t expandTask) Run(ctx context.Context, s *worker.Session, answer *expansion) (err error) {
	defer s.Watch()()
	defer recordReads(&answer.Reads, &err)()
	s.Stage("the ApplicationSet's generators and template")
	open := func(repoURL, revision string) (*workspace.Workspace, error) {
		checkout, err := t.Repositories.Checkout(ctx, argocd.SourceAddress{RepoURL: repoURL, TargetRevision: revision})
		if err != nil {
			return nil, err
		}
		return checkout.Open()
	}
	inputs := appset.Inputs{Open: open, Clusters: t.Clusters, Config: t.Config}
	if answer.Result = appset.Expand(t.Set, inputs); len(answer.Failures) > 0 {
		mayRead(ctx, t.Repositories, t.Set)
	}
	return nil
}

func (s *Snapshot) expand(app *App, instance fleet.Instance) (output fleet.Output) {
	set := app.Node.Object
	answer, failure := worker.Ask(s.loader.Pool, expandTask{s.repositories(), set, instance})
	if app.Reads, app.from = answer.Reads, s; failure != nil {
		failure.Position, failure.Reason = app.Node.At, set.Ref().String()+": "+failure.Reason
		app.fail(failure)
	}
	for _, failure := range answer.Failures {
		app.fail(failure)
	}
	for _, generated := range answer.Applications {
		output.Deploys = append(output.Deploys,
			fleet.Found{Object: generated.Object(set), At: app.Node.At, File: app.Node.File})
	}
	return output
}
