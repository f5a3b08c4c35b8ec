package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/fleet"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/internal/review/plan"
	"github.com/argocdcmp/argocd-cmp/internal/review/worker"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

// entry is one line of the report: an app in both revisions, and what has been found about it.
type entry struct {
	// now and base are nil where the app does not exist.
	now, base *version
	// selected is false for an app that is only there for what it tells about the others.
	selected bool
	// unknownNow and unknownAtBase say why nobody can tell whether the app exists where it was not found.
	unknownNow, unknownAtBase string

	// found holds the findings, which are weighed last of all.
	found validate.Inspection
	// definitions is what the other apps tell about this one's kinds.
	definitions worker.Definitions
	// before and after are the objects to compare.
	before, after []manifest.Object
	// notCompared says why the change could not be judged.
	notCompared string
	outcome     plan.Outcome
}

// latest returns the app as it is now, or as it last was.
func (e *entry) latest() *version { return cmp.Or(e.now, e.base) }

// isUnchanged tells whether none of the app's inputs differs from the base's.
func (e *entry) isUnchanged() bool {
	return e.now != nil && e.base != nil && e.now.render != nil && e.now.render == e.base.render
}

// entries finds the apps now and at the base, which may be nil. It returns them by name.
func (r *run) entries(base *tree) ([]*entry, error) {
	now, err := r.findApps(base)
	if err != nil {
		return nil, err
	}
	base = cmp.Or(base, &tree{})
	current, earlier := now.byID(), base.byID()
	var entries []*entry
	for _, v := range now.versions {
		if v.isPart {
			r.parts = append(r.parts, v.name)
		} else if v.isApp() || !v.isSound() {
			e := &entry{now: v, base: earlier[v.id], after: v.objects()}
			if e.base == nil {
				e.unknownAtBase = base.mayHide(v, earlier)
			}
			entries = append(entries, e)
		}
	}
	for _, v := range base.versions {
		// A directory that is gone may have been a base and not an app, if it did not render.
		if current[v.id] == nil && v.isApp() && !v.isPart && (v.node != nil || v.isRendered()) {
			entries = append(entries, &entry{base: v, unknownNow: now.mayHide(v, current)})
		}
	}
	for _, e := range entries {
		e.selected = r.selector.matches(e.latest().node)
		if e.base != nil {
			e.before = e.base.objects()
		}
		e.notCompared = base.lackedBy(e)
		if e.now.isRendered() {
			e.found.Add(e.now.render.Inspection)
		}
	}
	slices.SortFunc(entries, func(a, b *entry) int { return strings.Compare(a.latest().name, b.latest().name) })
	return entries, r.selector.requireMatches(slices.Concat(now.versions, base.versions))
}

// findApps renders the work tree, and then as much of the base as differs from it.
func (r *run) findApps(base *tree) (*tree, error) {
	if len(r.Applications) == 0 {
		now := r.workTree()
		if err := r.findDirectories(now); err != nil || base == nil {
			return now, err
		}
		return now, r.findDirectories(base)
	}
	now, err := r.followAll(nil, base)
	if err != nil || base == nil {
		return now.tree, err
	}
	fleet.Settle(now.tree.fleet, base.fleet)
	now.tree.takeNames()
	base.takeNames()
	return now.tree, nil
}

func (t *tree) byID() map[string]*version {
	versions := map[string]*version{}
	for _, v := range t.versions {
		versions[v.id] = v
	}
	return versions
}

func (v *version) isApp() bool { return v.node == nil || v.node.IsApp() }

// mayHide tells why this revision may have an app of the other one, although it was not found: something above the
// app could not be followed here.
func (t *tree) mayHide(app *version, own map[string]*version) string {
	if app.node == nil || t.fleet == nil {
		return ""
	}
	for above := app.node.Parent; above != nil; above = above.Parent {
		if v := own[above.ID]; v != nil && !v.isSound() {
			return "it is deployed by " + v.name + ", which is not rendered"
		} else if v != nil {
			return ""
		}
	}
	for _, root := range t.fleet.Roots {
		if root.Err != nil && root.At.File == app.node.Root().At.File {
			return "it comes from " + root.At.File + ", which has a fault"
		}
	}
	return ""
}

// reviewed returns an app for each entry, in their order.
func reviewed(entries []*entry) []review.App {
	apps := make([]review.App, len(entries))
	for i, e := range entries {
		app := review.App{Name: e.latest().name, Parent: e.latest().parent()}
		app.Now, app.Base = e.now.revision(e.after), e.base.revision(e.before)
		if e.unknownNow != "" {
			app.Now = e.base.revision(nil)
			app.Now.NotRendered = e.unknownNow
		}
		if reason := cmp.Or(e.unknownAtBase, e.notCompared); reason != "" {
			app.Base = cmp.Or(e.base, e.now).revision(nil)
			app.Base.NotRendered = cmp.Or(app.Base.NotRendered, reason)
		}
		apps[i] = app
	}
	return apps
}

func (v *version) revision(objects []manifest.Object) *review.Revision {
	if v == nil {
		return nil
	}
	revision := &review.Revision{Cluster: v.cluster(), Namespace: v.namespace(), Objects: objects, Hidden: v.hidden()}
	if !v.isRendered() {
		revision.NotRendered = v.trouble()
	}
	if v.node != nil && v.node.IsApp() {
		revision.Application = v.node.Object
	}
	if v.node != nil && v.node.Set() != nil {
		revision.ApplicationSet = v.node.Set().Object
	}
	return revision
}
