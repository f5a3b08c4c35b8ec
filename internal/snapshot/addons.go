package snapshot

import (
	"cmp"
	"context"
	"fmt"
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
	Own    kinds.App
	Others []kinds.App
}

func (t addonsTask) Run(_ context.Context, s *worker.Session, children *[]addons.Child) error {
	defer s.Watch()()
	s.Stage("the templates of its addons")
	*children = addons.Children(t.Own.Objects, t.Own.Namespace, t.Others...)
	return nil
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
	children := make([][]*App, len(parents))
	Each(l, s.phase(), parents, func(parent *App) { children[slices.Index(parents, parent)] = s.addonsOf(parent) })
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

func (s *Snapshot) addonsOf(parent *App) (apps []*App) {
	neighbours := slices.DeleteFunc(slices.Clone(s.Apps), func(app *App) bool { return app.Cluster != parent.Cluster })
	named := map[string]bool{}
	addons.Names(parent.Objects, named)
	task := addonsTask{}
	for _, app := range neighbours {
		part := kinds.App{Namespace: app.Namespace(), Objects: addons.Needed(app.Objects, named)}
		if app == parent {
			task.Own = part
		} else if part.Objects = slices.DeleteFunc(part.Objects, addons.IsAddon); len(part.Objects) > 0 {
			task.Others = append(task.Others, part)
		}
	}
	children, failure := worker.Ask(s.loader.Pool, task)
	parent.fail(failure)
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
	planner := argocd.Planner{Repositories: s.loader.Planner.Repositories, Release: release.Release{Minor: 4}}
	planner.Checkouts, planner.KubeVersion = s.checkouts, app.kubeVersion(s.loader)
	planner.Parameters = []settings.Parameter{
		{Name: "validation", String: new(string(parent.Sources[0].Validation))}, {Name: "ignore", Array: parent.Ignore()},
	}
	_, failure := argocd.NewApplication(child.Application)
	if failure = cmp.Or(child.Failure, failure); failure == nil && child.Manifests != nil {
		dir, err := store.At(planner.Network.Store).File(child.Addon.Name+".yaml", child.Manifests)
		if err != nil {
			failure = finding.FailureOf(err, finding.Unavailable)
		}
		files := argocd.Checkout{Remotes: map[string]string{argocd.RepositoryKey(addons.ManifestsURL): ""}}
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
