package batch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/resid"
)

// sortAsLibrary puts the objects of all builds into the library's default order: by kind, namespace and name.
func sortAsLibrary(resources []*resource.Resource) error {
	kinds := map[resid.Gvk]int{}
	ids := make(map[*resource.Resource]resid.ResId, len(resources))
	for _, r := range resources {
		ids[r] = r.CurId()
		kinds[ids[r].Gvk] = 0
	}
	if err := rank(kinds); err != nil {
		return err
	}
	// The library compares this one string, in which ~X stands for no namespace.
	key := func(id resid.ResId) string { return cmp.Or(id.Namespace, "~X") + "|" + id.Name }
	slices.SortFunc(resources, func(a, b *resource.Resource) int {
		return cmp.Or(kinds[ids[a].Gvk]-kinds[ids[b].Gvk], strings.Compare(key(ids[a]), key(ids[b])))
	})
	return nil
}

// rank gives each kind its place, by having the library sort one object of each.
func rank(kinds map[resid.Gvk]int) error {
	var samples strings.Builder
	for kind := range kinds {
		fmt.Fprintf(&samples, "---\n{apiVersion: %q, kind: %q, metadata: {name: sample}}\n", kind.ApiVersion(), kind.Kind)
	}
	files := filesys.MakeFsInMemory()
	err := cmp.Or(
		files.WriteFile("/samples.yaml", []byte(samples.String())),
		files.WriteFile("/kustomization.yaml", []byte("resources: [samples.yaml]")))
	if err != nil {
		return err
	}
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionLegacy
	sorted, err := krusty.MakeKustomizer(options).Run(files, "/")
	if err != nil {
		return err
	}
	for place, id := range sorted.AllIds() {
		kinds[id.Gvk] = place
	}
	return nil
}
