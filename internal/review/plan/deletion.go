package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

const (
	definitionKind     = "CustomResourceDefinition"
	resourcesFinalizer = "resources-finalizer.argocd.argoproj.io"
)

func decideDeletions(apps []*review.App) {
	rendered := map[review.Place]string{}
	for _, a := range apps {
		for _, member := range a.After {
			if !isDirectory(a.Now) {
				rendered[review.PlaceOf(a.Now, member)] = a.Name
			}
		}
	}
	for _, a := range apps {
		for _, c := range a.Changes {
			if c.After != nil {
				continue
			}
			keeper := cmp.Or(rendered[review.PlaceOf(a.Base, c.Before)], adopterOf(a, c.Before, apps))
			if c.Fate = fateOf(a, c.Before); keeper != "" {
				c.Fate = review.Fate{Kept: keeper + " still renders it"}
			}
		}
	}
}

// adopterOf names a new Application that renders an object of a directory which stops being an app by itself.
func adopterOf(a *review.App, member *kinds.Member, apps []*review.App) string {
	if !isDirectory(a.Base) || a.Now != nil && !a.Now.IsPart {
		return ""
	}
	for _, other := range apps {
		// A directory that is still there tells which Applications build on it.
		isHeir := other.Base == nil && !isDirectory(other.Now) && (a.Now == nil || other.Now.BuildsOn(a.Now))
		if isHeir && find(other.After, member.Object) != nil {
			return other.Name
		}
	}
	return ""
}

// fateOf judges an object of the app's base. Its annotations there are those that the cluster holds.
func fateOf(a *review.App, member *kinds.Member) review.Fate {
	switch {
	case a.Base.IsAddon():
		return underHelm(a, member.Object)
	case a.Now == nil && isDirectory(a.Base):
		return pruning(a.Base, member.Object)
	case a.Now == nil:
		return cascading(a, member.Object)
	case !isDirectory(a.Now) && a.Now.Cluster != a.Base.Cluster && !mayStayOnCluster(a, member):
		return review.Fate{Kept: "the app goes to another cluster, and Argo CD deletes nothing in the one that it leaves"}
	}
	fate := pruning(a.Now, member.Object)
	if fate.Kept != "" && len(a.Now.Objects) > 0 && pruning(a.Base, member.Object) == (review.Fate{}) &&
		!isDirectory(a.Base) && a.Base.Node.IsLike(a.Now.Node) {
		return review.Fate{Note: "the app may sync before its Application stops pruning; merge that first"}
	}
	return fate
}

// mayStayOnCluster tells whether an app drops an object while its two destinations may be one cluster. Only a
// cluster's Secret tells which name goes with which server.
func mayStayOnCluster(a *review.App, member *kinds.Member) bool {
	from, to := a.Base.Node, a.Now.Node
	if from == nil || from.Cluster == from.Home || to.Cluster == to.Home || renders(a, member.ID) {
		return false
	}
	name := from.Application.Destination.Name
	return name != "" && name == to.Application.Destination.Name ||
		strings.Contains(from.Cluster, "://") != strings.Contains(to.Cluster, "://")
}

func renders(a *review.App, id manifest.ID) bool {
	return slices.ContainsFunc(a.After, func(member *kinds.Member) bool { return member.ID == id })
}

// pruning is the fate of an object whose app lives on. Of a mere directory we assume that it prunes.
func pruning(revision *snapshot.App, object manifest.Object) review.Fate {
	policy := policyOf(revision)
	automated := tree.Map(revision.Application().Data, "spec", "syncPolicy", "automated")
	manual := automated == nil || automated["enabled"] == false
	switch {
	case apply.IsHook(object):
		return review.Fate{Kept: "Argo CD does not prune a hook"}
	case object.Text("kind") == definitionKind:
		return review.Fate{Kept: "Argo CD does not track a CRD, and so never prunes one"}
	case !policy.Prunes(object):
		return review.Fate{Kept: keptBy(object, "Prune")}
	case !manual && automated["prune"] != true:
		return review.Fate{Kept: "the Application's automated sync does not prune"}
	case !manual && automated["allowEmpty"] != true && len(revision.Objects) == 0:
		return review.Fate{Kept: "an automated sync does not empty an app unless it has allowEmpty"}
	case policy.Option(object, "Prune") == "confirm":
		return review.Fate{Note: "Argo CD waits for someone to confirm it"}
	case manual && !isDirectory(revision):
		return review.Fate{Note: "it happens when someone syncs with pruning"}
	}
	return review.Fate{}
}

// policyOf falls back on the Application for an app that was not planned. Of a directory it is the default policy.
func policyOf(app *snapshot.App) *apply.Policy {
	return cmp.Or(app.App.Policy, apply.PolicyOf(app.Application()))
}

func keptBy(object manifest.Object, option string) string {
	if strings.Contains(object.Text("metadata", "annotations", apply.OptionsAnnotation), option+"=false") {
		return "the object has " + option + "=false"
	}
	return "the Application has " + option + "=false, which Argo CD heeds from version 3.4"
}

// cascading is the fate of an object whose Application is no longer rendered.
func cascading(a *review.App, object manifest.Object) review.Fate {
	own := fateOfApplication(a)
	if own.Kept != "" {
		return underOrphan(a.Orphan, object, own)
	}
	return cmp.Or(withApplication(a.Base, object), own)
}

// withApplication is the fate of an object whose Application is deleted.
func withApplication(base *snapshot.App, object manifest.Object) review.Fate {
	switch policy := policyOf(base); {
	case !cascades(base.Application()) && preserves(base.ApplicationSet()):
		return review.Fate{Kept: "the ApplicationSet has preserveResourcesOnDeletion"}
	case !cascades(base.Application()) && !setCascades(base.ApplicationSet()):
		return review.Fate{Kept: "the Application has no resources finalizer"}
	case object.Text("kind") == definitionKind:
		return review.Fate{Kept: "Argo CD does not delete a CRD with its Application"}
	case policy.Option(object, "Delete") == "false":
		return review.Fate{Kept: keptBy(object, "Delete")}
	case !policy.Deletes(object):
		return review.Fate{Kept: "the object has helm.sh/resource-policy: keep"}
	case policy.Option(object, "Delete") == "confirm":
		return review.Fate{Note: "Argo CD waits for someone to confirm it"}
	}
	return review.Fate{}
}

// sourceOf returns what Git has of an app: its ApplicationSet, or else its Application.
func sourceOf(app *snapshot.App) manifest.Object {
	if app.ApplicationSet().Data != nil {
		return app.ApplicationSet()
	}
	return app.Application()
}

// fateOfApplication follows a removed app up to what removes it. One that no app deploys is taken for deleted.
func fateOfApplication(a *review.App) review.Fate {
	source := sourceOf(a.Base)
	holds := func(above *review.App) bool {
		return find(above.After, source) != nil && (above.Base == nil || above.Base.Cluster == above.Now.Cluster)
	}
	for above := a.Parent; above != nil && !a.LeavesOrphanedSet && !holds(above); above = above.Parent {
		if gone := find(above.Before, source); gone != nil {
			result := fateOf(above, gone)
			if result.Kept != "" {
				result.Kept = fmt.Sprintf("%s leaves %s in place: %s", above.Name, gone.ID, result.Kept)
			}
			return result
		}
	}
	policy := a.Set.Text("spec", "syncPolicy", "applicationsSync")
	if policy == "create-only" || policy == "create-update" {
		return review.Fate{Kept: "the ApplicationSet has applicationsSync: " + policy}
	}
	return review.Fate{}
}

// find returns the member that has the kind and the name of an object, or nil.
func find(members []*kinds.Member, wanted manifest.Object) *kinds.Member {
	ref := wanted.Ref()
	for _, member := range members {
		sameNamespace := ref.Namespace == "" || ref.Namespace == member.ID.Namespace
		if member.Is(ref.Group(), ref.Kind) && member.ID.Name == ref.Name && sameNamespace {
			return member
		}
	}
	return nil
}

// cascades tells whether an Application, or the template of one, takes its objects with it.
func cascades(application manifest.Object) bool {
	return slices.ContainsFunc(tree.List(application.Data, "metadata", "finalizers"), func(name any) bool {
		return name == resourcesFinalizer || name == resourcesFinalizer+"/foreground" ||
			name == resourcesFinalizer+"/background"
	})
}

// setCascades tells the same of the Applications that a set generates. They get the finalizer if they have no other.
func setCascades(set manifest.Object) bool {
	template := manifest.Object{Data: tree.Map(set.Data, "spec", "template")}
	bare := len(tree.List(template.Data, "metadata", "finalizers")) == 0
	return cascades(template) || set.Data != nil && bare && !preserves(set)
}

func preserves(set manifest.Object) bool {
	return tree.Get(set.Data, "spec", "syncPolicy", "preserveResourcesOnDeletion") == true
}
