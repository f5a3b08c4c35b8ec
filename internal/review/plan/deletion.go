package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

const (
	definitionKind     = "CustomResourceDefinition"
	resourcesFinalizer = "resources-finalizer.argocd.argoproj.io"
)

// fate is what Argo CD does with an object that is no longer rendered. The zero fate is to be deleted.
type fate struct {
	// kept says why the object stays.
	kept string
	// note says when or why it is deleted, if that is not plain.
	note string
}

func (c *change) isDeleted() bool { return c.after == nil && c.kept == "" }

func decideDeletions(apps []*app) {
	rendered := map[place]string{}
	for _, a := range apps {
		for _, member := range a.after {
			if !isDirectory(a.Now) {
				rendered[placeOf(a.Now, member)] = a.Name
			}
		}
	}
	for _, a := range apps {
		for _, c := range a.changes {
			if c.after != nil {
				continue
			}
			if c.fate = a.fateOf(c.before); rendered[placeOf(a.Base, c.before)] != "" {
				c.fate = fate{kept: rendered[placeOf(a.Base, c.before)] + " still renders it"}
			}
		}
		a.addCautions()
	}
}

// fateOf judges an object of the app's base. Its annotations there are those that the cluster holds.
func (a *app) fateOf(member *kinds.Member) fate {
	switch {
	case a.Now == nil && isDirectory(a.Base):
		return pruning(a.Base, member.Object)
	case a.Now == nil:
		return a.cascading(member.Object)
	case !isDirectory(a.Now) && a.Now.Cluster != a.Base.Cluster:
		return fate{kept: "the app goes to another cluster, and Argo CD deletes nothing in the one that it leaves"}
	}
	return pruning(a.Now, member.Object)
}

// pruning is the fate of an object whose app lives on. Of a mere directory we assume that it prunes.
func pruning(revision *review.Revision, object manifest.Object) fate {
	policy := apply.PolicyOf(revision.Application)
	automated := tree.Map(revision.Application.Data, "spec", "syncPolicy", "automated")
	manual := automated == nil || automated["enabled"] == false
	switch {
	case apply.IsHook(object):
		return fate{kept: "Argo CD does not prune a hook"}
	case !policy.Prunes(object):
		return fate{kept: keptBy(object, "Prune")}
	case !manual && automated["prune"] != true:
		return fate{kept: "the Application's automated sync does not prune"}
	case !manual && automated["allowEmpty"] != true && len(revision.Objects) == 0:
		return fate{kept: "an automated sync does not empty an app unless it has allowEmpty"}
	case policy.Option(object, "Prune") == "confirm":
		return fate{note: "Argo CD waits for someone to confirm it"}
	case manual && !isDirectory(revision):
		return fate{note: "it happens when someone syncs with pruning"}
	}
	return fate{}
}

func keptBy(object manifest.Object, option string) string {
	if strings.Contains(object.Text("metadata", "annotations", apply.OptionsAnnotation), option+"=false") {
		return "the object has " + option + "=false"
	}
	return "the Application has " + option + "=false, which Argo CD heeds from version 3.4"
}

// cascading is the fate of an object whose Application is no longer rendered.
func (a *app) cascading(object manifest.Object) fate {
	own, policy := a.fateOfApplication(), apply.PolicyOf(a.Base.Application)
	switch {
	case own.kept != "":
		return own
	case !cascades(a.Base.Application) && preserves(a.Base.ApplicationSet):
		return fate{kept: "the ApplicationSet has preserveResourcesOnDeletion"}
	case !cascades(a.Base.Application) && !setCascades(a.Base.ApplicationSet):
		return fate{kept: "the Application has no resources finalizer"}
	case object.Text("kind") == definitionKind:
		return fate{kept: "Argo CD does not delete a CRD with its Application"}
	case policy.Option(object, "Delete") == "false":
		return fate{kept: keptBy(object, "Delete")}
	case !policy.Deletes(object):
		return fate{kept: "the object has helm.sh/resource-policy: keep"}
	case policy.Option(object, "Delete") == "confirm":
		return fate{note: "Argo CD waits for someone to confirm it"}
	}
	return own
}

// fateOfApplication follows a removed app up to what removes it. One that no app deploys is taken for deleted.
func (a *app) fateOfApplication() fate {
	source := a.Base.Application
	if a.Base.ApplicationSet.Data != nil {
		source = a.Base.ApplicationSet
	}
	policy := a.Base.ApplicationSet.Text("spec", "syncPolicy", "applicationsSync")
	for above := a.parent; above != nil; above = above.parent {
		if still := find(above.after, source); still != nil {
			policy = still.Text("spec", "syncPolicy", "applicationsSync")
			break
		}
		if gone := find(above.before, source); gone != nil {
			result := above.fateOf(gone)
			if result.kept != "" {
				result.kept = fmt.Sprintf("%s leaves %s in place: %s", above.Name, gone.ID, result.kept)
			}
			return result
		}
	}
	if policy == "create-only" || policy == "create-update" {
		return fate{kept: "the ApplicationSet has applicationsSync: " + policy}
	}
	return fate{}
}

// find returns the member that is an Application or an ApplicationSet, or nil.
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

// addCautions warns of a race: apps sync by themselves, so one may delete an object before the next has taken it.
func (a *app) addCautions() {
	for _, c := range a.changes {
		if c.from == a || isDirectory(c.from.Base) || c.from.fateOf(c.before) != (fate{}) {
			continue
		}
		caution := c.from.Name + " may prune the objects that move here before this app has synced; " +
			"give them Prune=false first"
		if c.from.Now == nil {
			caution = "deleting the Application " + c.from.Name +
				" deletes the objects that move here, unless this app " +
				"has synced by then; take off its resources finalizer first"
		}
		if !slices.Contains(a.Cautions, caution) {
			a.Cautions = append(a.Cautions, caution)
		}
	}
}
