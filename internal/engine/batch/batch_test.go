package batch

import (
	"flag"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/argocdcmp/argocd-cmp/test/largeapp"
)

var seeds = flag.Int("seeds", 40, "how many apps to generate")

func TestEveryKindThatTheLibraryLinksIsTied(t *testing.T) {
	for _, link := range largeapp.Links(t) {
		if !slices.Contains(referrers, link.From) {
			t.Errorf("%s can refer to another object", link.From)
		}
		if !slices.Contains(slices.Concat(referrers, referents), link.To) {
			t.Errorf("%s can be referred to", link.To)
		}
	}
}

func TestBatchesGiveWhatOneBuildGives(t *testing.T) {
	links := largeapp.Links(t)
	batched, refused := 0, 0
	for seed := range *seeds {
		files := filesys.MakeFsInMemory()
		for name, text := range largeapp.Generate(uint64(seed), 2*size, links) {
			if err := files.WriteFile("/"+name, []byte(text)); err != nil {
				t.Fatal(err)
			}
		}
		options := krusty.MakeDefaultOptions()
		options.Reorder = krusty.ReorderOptionUnspecified
		whole, err := krusty.MakeKustomizer(options).Run(files, "/app")
		got, ok := Build(files, "/app", *options)
		switch {
		case err != nil && ok:
			t.Errorf("seed %d: batches passed what the library refuses: %v", seed, err)
		case err != nil:
			refused++
		case ok:
			batched++
			if diff := cmp.Diff(texts(whole.Resources()), texts(got)); diff != "" {
				t.Errorf("seed %d: (-one build +batches)\n%s", seed, diff)
			}
		}
	}
	t.Logf("of %d apps, %d were built in batches and %d refused", *seeds, batched, refused)
	if batched < *seeds/5 || refused == 0 {
		t.Error("too few of one of these to prove anything")
	}
}

func texts(resources []*resource.Resource) []string {
	var all []string
	for _, r := range resources {
		all = append(all, r.MustYaml())
	}
	return all
}
