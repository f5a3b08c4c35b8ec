package experiment

import (
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/fleet"
	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Family tells which apps of a revision get their values from which.
type Family struct {
	parents  map[*snapshot.App]*snapshot.App
	children map[*snapshot.App]map[manifest.Ref][]*snapshot.App
}

// FamilyOf returns that of a revision.
func FamilyOf(s *snapshot.Snapshot) Family {
	f := Family{map[*snapshot.App]*snapshot.App{}, map[*snapshot.App]map[manifest.Ref][]*snapshot.App{}}
	byNode := map[*fleet.Node]*snapshot.App{}
	for _, app := range s.Apps {
		if app.Node == nil || !app.IsApp() {
			continue
		}
		parent := byNode[app.Node.Deployer()]
		if byNode[app.Node] = app; app.IsAddon() {
			parent = app.Addon.Of
		}
		if parent == nil {
			continue
		}
		if f.parents[app] = parent; f.children[parent] == nil {
			f.children[parent] = map[manifest.Ref][]*snapshot.App{}
		}
		f.children[parent][Receiver(app)] = append(f.children[parent][Receiver(app)], app)
	}
	return f
}

// Parent returns the app that renders an app's Application, its ApplicationSet or its addon, or nil.
func (f Family) Parent(app *snapshot.App) *snapshot.App { return f.parents[app] }

// Children returns the apps that get what a parent hands over.
func (f Family) Children(parent *snapshot.App, to manifest.Ref) []*snapshot.App {
	return f.children[parent][to]
}

// Receiver returns what a [Handover] to an app calls it.
func Receiver(app *snapshot.App) manifest.Ref {
	switch set := app.ApplicationSet(); {
	case app.IsAddon():
		return handedRef(app.Addon.Addon.Kind, app.Addon.Addon.Name)
	case set.Data != nil:
		return handedRef(set.Ref().Kind, set.Ref().Name)
	}
	return handedRef("Application", app.Application().Ref().Name)
}

// HandoverOf returns that of a value which stands in an app's settings.
func HandoverOf(app *snapshot.App, value finding.SetBy) Handover {
	key, _ := values.ParseKey(value.Key) // It was written from a path.
	return Handover{Receiver(app), key}
}

// IsPulled tells whether a file, as messages name it, came from a chart repository or another remote place.
// Nobody can change it here.
func IsPulled(file string) bool { return strings.Contains(file, "//") }
