package batch

import (
	"flag"
	"slices"
	"strings"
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

func TestATiedKindIsFoundHoweverItIsSpelt(t *testing.T) {
	const rest = "apiVersion: v1, metadata: {name: p}, spec: {volumes: [{configMap: {name: made}}]}"
	for _, pod := range []string{
		"{kind: Pod, " + rest + "}",
		`{kind: "P\x6fd", ` + rest + "}",
		"{kind: \"P\\\n  od\", " + rest + "}",
		"{note: &kind Pod, kind: *kind, " + rest + "}",
		"{<<: {kind: Pod}, " + rest + "}",
		"{apiVersion: v1, kind: AnyList, items: [{kind: !!binary UG9k, " + rest + "}]}",
	} {
		files := filesys.MakeFsInMemory()
		for name, text := range map[string]string{
			"kustomization.yaml": "resources: [pod.yaml, loose.yaml]\nconfigMapGenerator: [{name: made, literals: [a=b]}]",
			"pod.yaml":           pod,
			"loose.yaml":         "{apiVersion: v1, kind: Widget, metadata: {name: w}}",
		} {
			if err := files.WriteFile("/app/"+name, []byte(text)); err != nil {
				t.Fatal(err)
			}
		}
		got, ok := Build(files, "/app", *krusty.MakeDefaultOptions())
		if all := strings.Join(texts(got), ""); !ok || strings.Count(all, "name: made-") != 2 {
			t.Errorf("%s: the Pod must name the ConfigMap by its hash, but batches gave %t and\n%s", pod, ok, all)
		}
	}
}

func texts(resources []*resource.Resource) []string {
	var all []string
	for _, r := range resources {
		all = append(all, r.MustYaml())
	}
	return all
}
