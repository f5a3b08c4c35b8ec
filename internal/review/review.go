// Package review is what check, plan and why have in common: the apps of a repository, now and at a base revision.
package review

import (
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// App is one app of a repository.
type App struct {
	// Name is unique in a run. Parent is the Name of the app that deploys this one, or empty.
	Name, Parent string
	// Now and Base are nil where the app does not exist.
	Now, Base *Revision
}

// Revision is an app as of one revision of the repository.
type Revision struct {
	// Application has no Data for an app that is only a directory.
	Application manifest.Object
	// ApplicationSet has Data if it generated the Application.
	ApplicationSet manifest.Object
	// Cluster is equal for the apps that are bound for one cluster. Namespace is the destination's.
	Cluster, Namespace string
	// Objects are what Argo CD would apply. Fields that change by themselves are equal in both revisions.
	Objects []manifest.Object
	// Hidden lists, for each object, the fields that depend on an encrypted value.
	Hidden map[manifest.Ref][]manifest.Path
	// NotRendered says why the objects are not known. It is empty if they are.
	NotRendered string
}

// SetOf gathers apps, with the scopes of their own CRDs.
func SetOf(apps ...kinds.App) *kinds.Set {
	var objects [][]manifest.Object
	for _, app := range apps {
		objects = append(objects, app.Objects)
	}
	return kinds.NewSet(kinds.ScopesOf(objects...), apps...)
}
