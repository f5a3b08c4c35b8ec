// Package snapshot is one revision of a repository, as Argo CD would see it: its apps, their objects and clusters.
//
// A [Loader] goes through these steps for the work tree and for the base, each in a file of its own:
//
//  1. checkouts.go has git lay out the revision's files.
//  2. roots.go finds the Applications that the tree starts at, and applications.go follows them. Where there are
//     none, directories.go finds the directories that are apps.
//  3. render.go has a worker render each app, unless it has a render whose inputs were the same.
//     addons.go adds the charts and manifests that the apps' objects have a controller install.
//  4. clusters.go gathers each cluster's APIs and schemas. An app that asked for an API may be rendered again.
package snapshot

import (
	"strings"
	"sync"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/fleet"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Snapshot is one revision.
type Snapshot struct {
	// Apps has every app after its parent. ApplicationSets are among them, and so are files that cannot be read.
	Apps []*App
	// UncheckedAddons are those that could not be looked into, and that are not among Apps.
	UncheckedAddons []*App
	// Clusters holds each cluster by the name that its apps give.
	Clusters map[string]*Cluster

	loader *Loader
	// name is empty for the work tree.
	name string
	// checkouts run parallel to the loader's, and have this revision's files.
	checkouts []argocd.Checkout
	// fleet is nil if the apps are directories.
	fleet *fleet.Fleet
	// roots are where the walk starts, and starts are the kustomizations and charts that are yet to add to them.
	roots  []fleet.Found
	starts []start
	// rootFiles holds the paths that the search for them has found.
	rootFiles map[string]bool
	// startReads is what the renders of starts have read. failedStarts has those that failed, by their files.
	startReads   []workspace.Read
	failedStarts map[string]*Render
	// givesRootValues tells that the flags with values are for a root chart.
	givesRootValues bool
	// hasOtherApps tells that the search came upon charts or kustomizations that make no Applications.
	hasOtherApps bool
	// byNode holds the *App of each *fleet.Node that has been followed.
	byNode sync.Map
}

// App is an app as one revision has it.
type App struct {
	// ID is the same for one app in both revisions. Name is what reports call it.
	ID, Name string
	// Node is nil for a directory.
	Node *fleet.Node
	// Cluster is equal for the apps that are bound for one cluster. Nothing says so of two directories.
	Cluster string
	// IsPart is set for a directory that only serves other apps.
	IsPart bool
	// Addon is nil for all that Argo CD deploys.
	Addon *Addon
	// Charts names the chart of each of the app's addons that has been rendered.
	Charts map[manifest.ID]string
	// Render is never nil. Two revisions of an app share it if its inputs are the same.
	*Render
	// Failures say why the app's objects, or some of a set's Applications, are not known.
	Failures []*finding.Failure

	// dir is set for a directory.
	dir location
}

// IsApp is false for an ApplicationSet, and for a file that cannot be read.
func (a *App) IsApp() bool { return a.Node == nil || a.IsAddon() || a.Node.IsApp() }

// IsRendered tells whether the app exists and its objects are known.
func (a *App) IsRendered() bool { return a != nil && a.IsWhole }

// Cause returns the gravest cause of the app's failures, or 0 if it has none.
func (a *App) Cause() (cause finding.Cause) {
	for _, failure := range a.Failures {
		cause = max(cause, failure.Cause)
	}
	return cause
}

// Trouble says what went wrong first or, if nothing did, why the app is skipped. It is empty if all went well.
func (a *App) Trouble() string {
	var reasons []string
	for _, failure := range a.Failures {
		if failure.Cause != finding.Skipped {
			return failure.Error()
		}
		reasons = append(reasons, failure.Reason)
	}
	return strings.Join(reasons, "; ")
}

// fail records a failure, unless it is nil, and finds the line of the field that it blames.
func (a *App) fail(failure *finding.Failure) {
	if failure == nil {
		return
	}
	placed := *failure
	if placed.File == "" && a.Node != nil && (len(placed.Field) > 0 || placed.Cause == finding.Malformed) {
		placed.Position = a.Node.Object.Origin.Locate(placed.Field)
	}
	a.Failures = append(a.Failures, &placed)
}

// At is where the app's Application is written. It is empty for a directory.
func (a *App) At() manifest.Position {
	if a.Node == nil {
		return manifest.Position{}
	}
	return a.Node.At
}

// Application has no Data for a directory or an addon.
func (a *App) Application() manifest.Object {
	if a.Node == nil || a.IsAddon() || !a.Node.IsApp() {
		return manifest.Object{}
	}
	return a.Node.Object
}

// ApplicationSet has Data if it generated the Application.
func (a *App) ApplicationSet() manifest.Object {
	if a.Node == nil || a.Node.Set() == nil {
		return manifest.Object{}
	}
	return a.Node.Set().Object
}

// Parent names the app that deploys this one, or the set that this one comes from. It is empty for a root.
func (a *App) Parent() string {
	if a.IsAddon() {
		return a.Addon.Of.Name
	}
	if a.Node == nil || a.Node.Deployer() == nil {
		return ""
	}
	return a.Node.Deployer().Name
}

// Namespace is the destination's.
func (a *App) Namespace() string {
	switch {
	case len(a.App.Sources) > 0:
		return a.App.Sources[0].Facts.Namespace
	case a.Node != nil:
		return a.Node.Application.Destination.Namespace
	}
	return ""
}

// ByID returns the apps by their IDs.
func (s *Snapshot) ByID() map[string]*App {
	apps := make(map[string]*App, len(s.Apps))
	for _, app := range s.Apps {
		apps[app.ID] = app
	}
	return apps
}

// MayHide returns what keeps this revision from showing an app of the other one, which it may therefore have
// although it was not found. own is the result of ByID.
func (s *Snapshot) MayHide(other *App, own map[string]*App) (hider *App, reason string) {
	if other.IsAddon() && own[other.Addon.Of.ID] == nil {
		return s.MayHide(other.Addon.Of, own)
	} else if other.IsAddon() {
		return nil, ""
	}
	if other.Node == nil {
		for _, app := range s.Apps {
			if app.isLacking() && workspace.Below(other.ID, app.ID) {
				return app, "it lies in the submodule " + app.Name + ", which the checkout lacks"
			}
		}
		return nil, ""
	}
	for above := other.Node.Parent; above != nil; above = above.Parent {
		if app := own[above.ID]; app != nil && len(app.Failures) > 0 {
			return app, "it is deployed by " + app.Name + ", which is not rendered"
		} else if app != nil {
			return nil, ""
		}
	}
	for _, app := range s.Apps {
		root, top := app.Node, other.Node.Root()
		if root == nil || root.Failure == nil {
			continue
		}
		if workspace.Below(top.File, root.File) || root.Dir != "" && root.Dir == top.Dir {
			return app, "it comes from " + root.At.File + ", which has a fault"
		}
	}
	return nil, ""
}
