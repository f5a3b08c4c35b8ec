package snapshot

import (
	"maps"
	"path"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Cluster is what the apps that are bound for one cluster tell about its kinds.
type Cluster struct {
	// first is the first of its apps.
	first *App
	// apis only grows, as Argo CD never prunes a CRD.
	apis     []string
	crds     map[schema.GroupKind]ownedCRD
	specDirs []SpecDir
}

type ownedCRD struct {
	object manifest.Object
	owner  *App
}

// SpecDir is a schema/openstack-sync directory.
type SpecDir struct {
	Root workspace.Root
	Name string
	// Files are the names of the schemas in it.
	Files []string
}

// apisOf returns what charts are told of an app's cluster, as far as its CRDs are known. That is nil where a flag gives
// all of its APIs.
func (s *Snapshot) apisOf(app *App) []string {
	l := s.loader
	if known := s.Clusters[app.Cluster]; known != nil {
		return known.apis
	} else if l.Planner.KnowsAllAPIs() && !app.IsAddon() {
		return nil
	}
	version := app.kubeVersion(l)
	apis, _ := l.builtInAPIs.Get(version, func() ([]string, error) { return catalog.APIsOf(version, nil), nil })
	return apis
}

// gather learns each cluster's kinds from its apps. It returns the apps that asked for an API whose answer has changed.
func (s *Snapshot) gather(apps []*App) (stale []*App) {
	clusters := map[string]*Cluster{}
	for _, app := range apps {
		if clusters[app.Cluster] == nil {
			clusters[app.Cluster] = &Cluster{first: app, crds: map[schema.GroupKind]ownedCRD{}}
		}
		cluster := clusters[app.Cluster]
		for _, dir := range app.SpecDirs {
			dir.Root = s.Relocate(app, dir.Root)
			cluster.specDirs = append(cluster.specDirs, dir)
		}
		for _, object := range app.Objects {
			if ref := object.Ref(); ref.Kind == "CustomResourceDefinition" && ref.Group() == "apiextensions.k8s.io" {
				kind := schema.GroupKind{Group: object.Text("spec", "group"), Kind: object.Text("spec", "names", "kind")}
				cluster.crds[kind] = ownedCRD{object, app}
			}
		}
	}
	for _, cluster := range clusters {
		var crds []manifest.Object
		for _, crd := range cluster.crds {
			crds = append(crds, crd.object)
		}
		if cluster.apis = s.apisOf(cluster.first); cluster.apis != nil && len(crds) > 0 {
			apis := slices.Concat(cluster.apis, catalog.APIsOf(cluster.first.kubeVersion(s.loader), crds))
			cluster.apis = slices.Compact(slices.Sorted(slices.Values(apis)))
		}
	}
	s.Clusters = clusters
	return slices.DeleteFunc(slices.Clone(apps), func(app *App) bool {
		return app.Asked.SameAnswers(app.apis, clusters[app.Cluster].apis)
	})
}

// Definitions is what other apps and sources tell about the kinds of an app's objects. It is plain data.
type Definitions struct {
	// CRDs holds the CRDs that each app renders, by its name.
	CRDs     map[string][]manifest.Object
	SpecDirs []SpecDir
}

// DefinitionsFor returns what an app's cluster has for its kinds.
func (s *Snapshot) DefinitionsFor(app *App) Definitions {
	cluster, seen := s.Clusters[app.Cluster], map[schema.GroupKind]bool{}
	needed := Definitions{CRDs: map[string][]manifest.Object{}}
	for _, object := range app.Objects {
		kind := schema.GroupKind{Group: object.Ref().Group(), Kind: object.Ref().Kind}
		if seen[kind] {
			continue
		}
		seen[kind] = true
		if crd, found := cluster.crds[kind]; found && (crd.owner != app || len(app.App.Sources) > 1) {
			needed.CRDs[crd.owner.Name] = append(needed.CRDs[crd.owner.Name], crd.object)
		}
		for _, dir := range cluster.specDirs {
			defines := func(file string) bool { return catalog.IsSpecOf(file, kind.Kind) }
			isSame := func(other SpecDir) bool { return other.Root.Dir == dir.Root.Dir && other.Name == dir.Name }
			if slices.ContainsFunc(dir.Files, defines) && !slices.ContainsFunc(needed.SpecDirs, isSame) {
				needed.SpecDirs = append(needed.SpecDirs, dir)
			}
		}
	}
	return needed
}

// specDirsOf finds the nearest SpecDir of each source, from its directory up to the root of its repository.
func specDirsOf(app argocd.App) (dirs []SpecDir) {
	look := func(root workspace.Root, dir string) {
		files, err := root.Open()
		if err != nil {
			return
		}
		defer files.Close()
		for ; ; dir = path.Dir(dir) {
			name := path.Join(dir, catalog.SyncDirName)
			if found, err := files.Glob(name, "**/*.json"); err == nil {
				dirs = append(dirs, SpecDir{root, name, found})
				return
			} else if dir == "." {
				return
			}
		}
	}
	for _, source := range app.Sources {
		look(source.Root, source.Dir)
		for _, ref := range slices.Sorted(maps.Keys(source.Native.Refs)) {
			look(source.Native.Refs[ref], ".")
		}
	}
	return dirs
}
