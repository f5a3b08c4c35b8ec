package check

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/appset"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/controller"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/fleet"
	"github.com/argocdcmp/argocd-cmp/internal/engine/native"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lists"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
	"github.com/argocdcmp/argocd-cmp/schema"
)

// checkArgoCD finds what Argo CD itself refuses, or never syncs.
func (r *run) checkArgoCD() {
	apps := lists.Filter(r.selected, func(a *review.App) bool { return hasApplication(a) && a.Now.Node.Failure == nil })
	if len(apps) == 0 {
		return
	}
	type said struct {
		set     *fleet.Node
		message string
	}
	clusters, instances, seen := r.clustersByName(), map[string]*controller.Instance{}, map[said]bool{}
	for _, a := range apps {
		node := a.Now.Node
		if instances[node.Home] == nil {
			instances[node.Home] = r.instanceOf(node, clusters(node.Home))
		}
		app := controller.App{
			Application: node.Application, Objects: a.Now.Objects, Members: a.After, Levels: a.Levels,
			Target: target{clusters(a.Now.Cluster), a.Name},
		}
		for _, f := range instances[node.Home].Check(app) {
			// A typo in a set's template is reported under the first of its apps.
			key := said{node.Set(), f.Message}
			if key.set == nil || f.Severity == finding.Error || *f.Object != node.Object.Ref() || !seen[key] {
				a.Findings, seen[key] = append(a.Findings, f), true
			}
		}
	}
	r.checkLinks(lists.Filter(apps, func(a *review.App) bool {
		return a.Now.IsRendered() && !instances[a.Now.Node.Home].IsOn(argocd.AllowOutsideLinks)
	}))
	r.noteRelease(apps, instances)
	r.checkBuildOptions(apps)
}

// hasApplication tells whether the app exists, and Argo CD deploys it.
func hasApplication(a *review.App) bool {
	return a.Now != nil && a.Now.Node != nil && !a.Now.IsAddon() && a.Now.IsApp()
}

// cluster is what the apps of both revisions tell about one cluster.
type cluster struct {
	scopes kinds.Scopes
	// knownKinds holds the kinds whose scope is known, as IDs without a name.
	knownKinds map[manifest.ID]bool
	objects    *kinds.Set
	// earlier holds what a sync of the base leaves in the cluster.
	earlier map[manifest.ID]bool
}

// clustersByName returns a function that gathers a cluster when it is first asked for.
func (r *run) clustersByName() func(name string) *cluster {
	scopes, known := r.Clusters[0].Scopes, r.knownKinds()
	parts, earlier := map[string][]kinds.App{}, map[string]map[manifest.ID]bool{}
	for _, app := range r.Now.Apps {
		if app.Node != nil && app.Node.Beside != nil {
			parts[app.Node.Home] = append(parts[app.Node.Home], kinds.App{Name: app.Node.File, Objects: app.Node.Beside})
		}
	}
	for _, a := range r.Apps {
		if a.Now != nil {
			parts[a.Now.Cluster] = append(parts[a.Now.Cluster], a.Part(a.Now, a.After...))
		}
		for _, member := range lists.Filter(a.Before, func(member *kinds.Member) bool { return apply.Stays(member.Object) }) {
			if earlier[a.Base.Cluster] == nil {
				earlier[a.Base.Cluster] = map[manifest.ID]bool{}
			}
			for _, id := range append(controller.Provides(member), manifest.ID{Kind: "Namespace", Name: member.ID.Namespace}) {
				earlier[a.Base.Cluster][id] = true
			}
		}
	}
	clusters := map[string]*cluster{}
	return func(name string) *cluster {
		if clusters[name] == nil {
			clusters[name] = &cluster{scopes, known, kinds.NewSet(scopes, parts[name]...), earlier[name]}
		}
		return clusters[name]
	}
}

// knownKinds returns those of Kubernetes, of the built-in schemas and of any app's CRDs.
func (r *run) knownKinds() map[manifest.ID]bool {
	var objects []manifest.Object
	for _, app := range r.Now.Apps {
		objects = append(objects, app.Objects...)
	}
	known := map[manifest.ID]bool{}
	for _, api := range catalog.APIsOf("", objects) {
		group := manifest.Ref{APIVersion: path.Dir(api)}.Group()
		known[manifest.ID{Group: group, Kind: path.Base(api)}] = true
	}
	for _, api := range schema.APIs() {
		known[manifest.ID{Group: api.Group, Kind: api.Kind}] = true
	}
	return known
}

// target is a cluster as one of its apps sees it.
type target struct {
	*cluster
	app string
}

func (t target) IsNamespaced(object manifest.Object) (isNamespaced, isKnown bool) {
	id := t.scopes.ID(object, "default")
	return id.Namespace != "", id.Namespace == "" || t.knownKinds[manifest.ID{Group: id.Group, Kind: id.Kind}]
}

func (t target) Has(id manifest.ID) bool {
	member := t.objects.Get(id)
	return t.earlier[id] || member != nil && (member.App != t.app || len(member.Shadows) > 0)
}

func (r *run) instanceOf(node *fleet.Node, home *cluster) *controller.Instance {
	known := r.Now.InstanceIn(node.Home)
	instance := controller.NewInstance(known.Config, known.Clusters, home.objects)
	instance.IsPartial = slices.ContainsFunc(r.Apps, func(a *review.App) bool {
		return hasApplication(a) && !a.Now.IsRendered() && a.Now.Cluster == node.Home &&
			cmp.Or(a.Now.Namespace(), known.Namespace) == known.Namespace
	})
	return instance
}

// noteRelease says which release was assumed, unless the user has named it or the releases agree on the apps.
func (r *run) noteRelease(apps []*review.App, instances map[string]*controller.Instance) {
	if !r.loader.Planner.ArgoCD.Release.IsGuess() {
		return
	}
	assumed := map[string]bool{}
	for _, a := range lists.Filter(apps, dependsOnRelease) {
		config := instances[a.Now.Node.Home].Config
		if config.Release.IsGuess() {
			config.Evidence = "the newest that cmp knows"
		}
		assumed[config.Release.String()+" ("+config.Evidence+")"] = true
	}
	if len(assumed) > 0 {
		list := strings.Join(slices.Sorted(maps.Keys(assumed)), " and ")
		r.footnotes = append(r.footnotes, "assumed Argo CD "+list+"; --argocd-version names another")
	}
}

// dependsOnRelease tells whether Argo CD's own Helm renders the app, or it has an option that not every release heeds.
func dependsOnRelease(a *review.App) bool {
	usesHelm := func(source render.Source) bool { return source.Native.Tool == native.Helm }
	isRecent := func(option string) bool {
		name, value, _ := strings.Cut(option, "=")
		return value != "true" && !new(apply.Policy).Heeds(name)
	}
	return a.Now.IsRendered() && slices.ContainsFunc(a.Now.App.Sources, usesHelm) ||
		slices.ContainsFunc(apply.PolicyOf(a.Now.Application()).SyncOptions, isRecent) ||
		a.Now.Node.Set() != nil && appset.DependsOnRelease(a.Now.ApplicationSet())
}
