// Package batch takes a large kustomization through the kustomize library in several small builds.
//
// The library compares each object with every other, so its time is quadratic. Most objects of a large app cannot
// affect each other, and each build may then see only some of them. Whatever can be tied to another object goes into
// the first build. This package changes no object itself, and reports no fault: where it is in doubt, or any build
// fails, the caller makes the one whole build.
package batch

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/argocdcmp/argocd-cmp/internal/sys/parallel"
)

// size is the number of objects at which a build's fixed cost and its quadratic cost are about equal.
const size = 24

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
	if err != nil || collide(all) {
		return nil, false
	}
	return all, sortAsLibrary(all) == nil
}

// collide tells whether two objects have one identity, which the library refuses when it sees both.
func collide(resources []*resource.Resource) bool {
	seen := make(map[resid.ResId]bool, len(resources))
	for _, r := range resources {
		id := r.CurId()
		id.Namespace = id.EffectiveNamespace()
		if seen[id] {
			return true
		}
		seen[id] = true
	}
	return false
}

// large is the size, in documents and entries of kustomizations, from which batches are worth a survey.
const large = 100

// Gauge is a file system that fails a whole build as soon as that proves to be large. So a small app pays nothing
// for batches.
type Gauge struct {
	filesys.FileSystem
	size int
}

// IsLarge tells whether the build was stopped, in which case its result means nothing.
func (g *Gauge) IsLarge() bool { return g.size > large }

// ReadFile implements filesys.FileSystem.
func (g *Gauge) ReadFile(name string) ([]byte, error) {
	var text []byte
	var err error
	if !g.IsLarge() {
		text, err = g.FileSystem.ReadFile(name)
		g.size += bytes.Count(text, []byte(separator))
		if isKustomization(name) {
			g.size += bytes.Count(text, []byte("\n- "))
		}
	}
	if g.IsLarge() {
		return nil, errors.New("the kustomization is large enough for batches")
	}
	return text, err
}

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
	const sample = "---\n{apiVersion: %q, kind: %q, metadata: {name: sample}}\n"
	var samples strings.Builder
	for kind := range kinds {
		fmt.Fprintf(&samples, sample, kind.ApiVersion(), kind.Kind)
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
