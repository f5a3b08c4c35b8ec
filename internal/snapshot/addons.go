package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/fleet"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/release"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/addons"
	"github.com/argocdcmp/argocd-cmp/internal/settings"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot/worker"
	"github.com/argocdcmp/argocd-cmp/internal/sys/fetch"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
	"github.com/argocdcmp/argocd-cmp/internal/sys/store"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func init() { worker.Register[addonsTask]() }

// Addon is what a controller installs with Helm, or applies, because an app's object asks for it.
type Addon struct {
	// Of is the app that renders that object.
	Of *App
	addons.Child
}

// IsAddon tells whether the app is installed by an addon's controller, and not by Argo CD.
func (a *App) IsAddon() bool { return a.Addon != nil }

// Mask hides in a text the values that an addon takes from Secrets.
func (a *App) Mask(text string) string {
	if !a.IsAddon() || len(a.Addon.Secrets) == 0 {
		return text
	}
	var redactor redact.Redactor
	for _, secret := range a.Addon.Secrets {
		redactor.AddDecrypted(secret)
	}
	return redactor.Text(text)
}

// addonsTask works out what an app's addons install.
type addonsTask struct {
	Addons    []manifest.Object
	Namespace string
	Inputs    []kinds.App
}

func (t addonsTask) Run(_ context.Context, s *worker.Session, children *[]addons.Child) error {
	defer s.Watch()()
	s.Stage("the templates of its addons")
	*children = addons.Children(t.Addons, t.Namespace, t.Inputs...)
	return nil
}

// addonsAnswer is what an addonsTask gave.
type addonsAnswer struct {
	task     addonsTask
	children []addons.Child
}

// addAddons adds each addon as an app. One that no revision can look into is left out, and counted in a note. One that
// only some can stays, so that a change cannot pass by putting an addon out of sight.
func (l *Loader) addAddons(all ...*Snapshot) {
	type installation struct {
		cluster string
		addon   manifest.ID
	}
	found, unknown, seen := make([][]*App, len(all)), map[string]bool{}, map[installation]bool{}
	for i, s := range all {
		found[i] = s.renderAddons()
		for _, app := range s.Apps {
			unknown[app.ID] = unknown[app.ID] || !app.IsRendered()
		}
		for _, app := range found[i] {
			if app.Cause() != finding.Skipped {
				seen[installation{app.Cluster, app.Addon.Addon}] = true
			}
		}
	}
	for i, s := range all {
		for _, app := range found[i] {
			// An addon of the base is not gone only because its parent does not render now.
			if seen[installation{app.Cluster, app.Addon.Addon}] && (s.name == "" || !unknown[app.Addon.Of.ID]) {
				s.Apps = append(s.Apps, app)
			} else if app.Cause() == finding.Skipped && l.Selects(app) {
				s.UncheckedAddons = append(s.UncheckedAddons, app)
			}
		}
		s.gather(s.Apps)
	}
}

func (s *Snapshot) renderAddons() (apps []*App) {
	l := s.loader
	parents := slices.DeleteFunc(slices.Clone(s.Apps), func(app *App) bool {
		return app.IsPart || !slices.ContainsFunc(app.Objects, addons.IsAddon)
	})
	if len(parents) == 0 {
		return nil
	}
	indexes := map[string]addons.Index{}
	for _, app := range s.Apps {
		if indexes[app.Cluster] == nil {
			indexes[app.Cluster] = addons.Index{}
		}
		indexes[app.Cluster].Add(kinds.App{Name: app.ID, Namespace: app.Namespace(), Objects: app.Objects})
	}
	children := make([][]*App, len(parents))
	Each(l, s.phase(), parents, func(parent *App) {
		children[slices.Index(parents, parent)] = s.addonsOf(parent, indexes[parent.Cluster])
	})
	apps = slices.Concat(children...)
	for pending := apps; len(pending) > 0; {
		Each(l, s.phase(), pending, s.renderAddon)
		pending = slices.DeleteFunc(s.gather(slices.Concat(s.Apps, apps)), func(app *App) bool { return !app.IsAddon() })
	}
	for i, parent := range parents {
		parent.Charts = map[manifest.ID]string{}
		for _, child := range children[i] {
			parent.Charts[child.Addon.Addon] = child.Chart
		}
	}
	return apps
}

// childrenOf returns what an app's addons install. The other revision's answer serves if its inputs were the same.
func (l *Loader) childrenOf(parent *App, index addons.Index) []addons.Child {
	task := addonsTask{Namespace: parent.Namespace()}
	for _, object := range parent.Objects {
		if addons.IsAddon(object) {
			task.Addons = append(task.Addons, manifest.Object{Data: object.Data})
		}
	}
	task.Inputs = index.Inputs(task.Addons, parent.ID)
	if earlier, found := l.addons.Load(parent.ID); found && reflect.DeepEqual(earlier.(addonsAnswer).task, task) {
		return earlier.(addonsAnswer).children
	}
	children, failure := worker.Ask(l.Pool, task)
	if parent.fail(failure); failure == nil {
		l.addons.Store(parent.ID, addonsAnswer{task, children})
	}
	return children
}

func (s *Snapshot) addonsOf(parent *App, index addons.Index) (apps []*App) {
	children := s.loader.childrenOf(parent, index)
	places := map[manifest.ID]manifest.Position{}
	for i, at := range parent.Places {
		places[kinds.Scopes{}.ID(parent.Objects[i], parent.Namespace())] = at
	}
	for _, child := range children {
		app := &App{
			Name: parent.Name + "/" + child.Addon.Name, Cluster: parent.Cluster,
			Addon: &Addon{parent, child}, Render: &Render{},
		}
		if child.Cluster != "" {
			app.Cluster = child.Addon.Namespace + "/" + child.Cluster + " of " + parent.Cluster
		}
		isNamesake := func(other addons.Child) bool {
			return other.Addon.Name == child.Addon.Name && (other.Addon != child.Addon || other.Cluster != child.Cluster)
		}
		if slices.ContainsFunc(children, isNamesake) {
			app.Name += fmt.Sprintf(" (%s for %s)", child.Addon.Kind, cmp.Or(child.Cluster, child.Addon.Namespace))
		}
		app.ID = fmt.Sprint(parent.ID, "\x00", app.Cluster, "\x00", child.Addon.Namespace, child.Addon)
		at := places[child.Addon]
		child.Application.Origin = at
		app.Node = &fleet.Node{
			Found: fleet.Found{Object: child.Application, At: at}, Parent: parent.Node,
			ID: app.ID, Name: app.Name, Cluster: app.Cluster,
		}
		app.Node.Application, _ = argocd.NewApplication(child.Application) // Its render reports a fault.
		apps = append(apps, app)
	}
	return apps
}

// renderAddon has the chart rendered by the Helm 3 that the controllers link, with the parent's level and rules.
func (s *Snapshot) renderAddon(app *App) {
	child, parent := app.Addon.Child, app.Addon.Of.App
	planner := argocd.Planner{Repositories: s.repositories(), KubeVersion: app.kubeVersion(s.loader)}
	planner.ArgoCD.Release = release.Release{Minor: 4}
	planner.Parameters = []settings.Parameter{
		{Name: "validation", String: new(string(parent.Sources[0].Validation))}, {Name: "ignore", Array: parent.Ignore()},
	}
	_, failure := argocd.NewApplication(child.Application)
	if failure = cmp.Or(child.Failure, failure); failure == nil && child.Manifests != nil {
		dir, err := store.At(planner.Network.Store).File(child.Addon.Name+".yaml", child.Manifests)
		if err != nil {
			failure = finding.FailureOf(err, finding.Unavailable)
		}
		files := argocd.Checkout{Remotes: map[string]string{fetch.RepositoryKey(addons.ManifestsURL): ""}}
		files.Root = workspace.Root{Dir: dir, Label: child.Addon.Kind + "//"}
		// A stand-in among the settings has the render look for others in its output.
		planner.Checkouts, planner.Env = []argocd.Checkout{files}, []string{"live=" + sops.LiveStandIn}
	}
	if failure != nil {
		app.Failures = nil
		app.fail(&finding.Failure{
			Position: app.At(), Reason: child.Addon.String() + ": " + failure.Reason,
			Cause: failure.Cause, Need: failure.Need,
		})
		return
	}
	s.render(app, renderTask{Planner: planner, Application: child.Application})
	for _, failure := range app.Failures {
		failure.Reason = app.Mask(strings.TrimPrefix(failure.Reason, "Application/"+child.Addon.Name+": spec.source: "))
	}
}

// kubeVersion is that of the app's cluster, or empty if nothing says.
func (a *App) kubeVersion(l *Loader) string {
	if !a.IsAddon() || a.Addon.Cluster == "" {
		return l.Planner.KubeVersion
	}
	if _, err := version.ParseGeneric(a.Addon.KubeVersion); err != nil {
		return ""
	}
	return a.Addon.KubeVersion
}
