// Package batch takes a large kustomization through the kustomize library in several small builds.
//
// The library compares each object with every other, so its time is quadratic. Most objects of a large app cannot
// affect each other, and each build may then see only some of them. Whatever can be tied to another object goes into
// the first build. This package changes no object itself, and reports no fault: where it is in doubt, or any build
// fails, the caller makes the one whole build.
package batch

import (
	"cmp"
	"slices"
	"sort"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/argocdcmp/argocd-cmp/internal/sys/parallel"
)

const (
	// Large is the size, in documents and entries of kustomizations, above which batches are worth a survey.
	Large = 100
	// size is the number of objects at which a build's fixed cost and its quadratic cost are about equal.
	size = 32
)

// Build returns what the library would make of the kustomization in dir, in its default order.
// It reports false if that takes one whole build. It calls files from one goroutine at a time.
func Build(files filesys.FileSystem, dir string, options krusty.Options) ([]*resource.Resource, bool) {
	t, ok := survey(files, dir)
	if !ok {
		return nil, false
	}
	tied, loose := t.partition()
	if len(loose) == 0 {
		return nil, false
	}
	builds := []*selection{t.selectAll(tied)}
	for pieces := range slices.Chunk(loose, size) {
		builds = append(builds, t.selectOnly(pieces))
	}
	if t.merges {
		// The library loads its schema when a patch first needs it, and reads it elsewhere without a lock.
		openapi.Schema()
	}
	options.Reorder = krusty.ReorderOptionNone
	built, err := parallel.Map(builds, func(s *selection) ([]*resource.Resource, error) {
		resources, err := krusty.MakeKustomizer(&options).Run(s, dir)
		if err != nil {
			return nil, err
		}
		return resources.Resources(), nil
	})
	all := slices.Concat(built...)
	return inLibraryOrder(all), err == nil && !collide(all)
}

// collide tells whether two objects have one identity, which the library refuses when it sees both.
func collide(resources []*resource.Resource) bool {
	seen := make(map[resid.ResId]bool, len(resources))
	for _, r := range resources {
		id := r.CurId()
		id.Namespace = id.EffectiveNamespace()
		seen[id] = true
	}
	return len(seen) < len(resources)
}

// inLibraryOrder sorts the objects of all builds into the library's default order: by kind, namespace and name.
func inLibraryOrder(resources []*resource.Resource) []*resource.Resource {
	ids := make(map[*resource.Resource]resid.ResId, len(resources))
	for _, r := range resources {
		ids[r] = r.CurId()
	}
	sort.Slice(resources, func(i, j int) bool {
		a, b := ids[resources[i]], ids[resources[j]]
		switch {
		case a.Gvk.Equals(b.Gvk):
			// The library compares this one string, in which ~X stands for no namespace.
			return cmp.Or(a.Namespace, "~X")+"|"+a.Name < cmp.Or(b.Namespace, "~X")+"|"+b.Name
		case a.Kind == types.NamespaceKind && b.Kind == a.Kind && (a.Group == "" || b.Group == ""):
			// Kubernetes' own Namespace comes before a custom kind of that name.
			return b.IsLessThan(a.Gvk)
		}
		return a.IsLessThan(b.Gvk)
	})
	return resources
}
