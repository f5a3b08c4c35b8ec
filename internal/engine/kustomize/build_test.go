package kustomize

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/argocdcmp/argocd-cmp/internal/engine/helm"
	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/engine/sandbox"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/fetch"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// scalars are spelt as in a file. Many are read differently by YAML 1.1 and 1.2, or change on a trip through text.
var scalars = []string{
	"text", "'quoted'", `"a\nb"`, `"\ttab\n"`, `" a\n"`, "12", "-3", "+4", "012", "0o14", "0x1f", "1_000", "1e3", "1.50", "1.0", ".5", "12:30",
	"9007199254740993", "18446744073709551615", "99999999999999999999", "true", "True", "on", "no", "y", "'on'", "null", "~", "Null", "", "''",
	"2026-01-02", "2026-01-02T03:04:05Z", "'2026-01-02'", "!!str 1", "!!binary aGk=", "'012'", "'1e3'", "'1_000'", "é日本", `"\u2028"`, `"\0"`,
	"[]", "{}", "[a, null, 1]", "{a: }", "{1: a}", "{on: a}", "{a: 1, a: 2}", "{<<: {a: 1}, b: 2}", "[&x a, *x]", "=", "a # note", ".inf",
	"|\n      a\n      b", "|-\n      a\n\n      ---", "|+\n      a\n", ">\n      a\n      b\n\n        c", "|2\n        a",
}

// trees writes random trees of kustomizations. Each oddity is rare.
type trees struct {
	*rand.Rand
	files map[string]string
}

func (g trees) pick(from ...string) string { return from[g.IntN(len(from))] }

func (g trees) rarely(usual string, odd ...string) string {
	if g.IntN(40) == 0 {
		return g.pick(odd...)
	}
	return usual
}

func (g trees) object() string {
	kinds := []string{"Zebra", "Apple", "AppleTree", "Namespace", "ResourceQuota", "ConfigMap", "Secret", "LimitRange"}
	return "apiVersion: " + g.pick("v1", "v1", "a.example/v1", "a.example/v2", "a/v1", "z.example/v1beta1") +
		"\nkind: " + g.rarely(g.pick(kinds...), "Deployment", "Service", "ValidatingWebhookConfiguration", "AppleList", "List", "''") +
		"\nmetadata:\n  name: " + g.rarely(g.pick("a", "b", "a-b", "a.b", "A")+fmt.Sprint(g.IntN(30)), "a", "12", "''") +
		g.rarely(g.pick("", "\n  namespace: x", "\n  namespace: x-y", "\n  namespace: default"), "\n  namespace: ''", "\n  namespace:") +
		g.rarely(g.pick("", "\n  annotations: {a: b}", "\n  labels: {a: b}"), "\n  annotations: {}", "\n  annotations:", "\n  labels: {}",
			"\n  annotations: {config.kubernetes.io/local-config: 'true'}", "\n  annotations: {kustomize.config.k8s.io/needs-hash: 'true'}",
			"\n  annotations:\n    a: "+g.pick(scalars...), "\n  labels:\n    a: "+g.pick(scalars...)) +
		"\nspec:\n  list:\n    - " + g.pick(scalars[:20]...) + "\n  map:\n    key: " + g.rarely("a", scalars...) + "\n" +
		g.rarely("", "items: []\n", "items:\n", "items: [{apiVersion: v1, kind: Item, metadata: {name: i}}]\n", "spec: {}\n", "\tbroken\n")
}

func (g trees) file() string {
	docs := make([]string, 1+g.IntN(3))
	for i := range docs {
		docs[i] = g.rarely(g.object(), "", "# nothing\n", "{}\n", "null\n", "- a\n", "a: b\n")
	}
	return g.rarely("", "---\n", "# note\n---\n") + strings.Join(docs, g.rarely("---\n", "--- # note\n", "...\n---\n", "--- \n"))
}

func (g trees) kustomization(dir string, depth int) {
	var entries []string
	for i := range 1 + g.IntN(3) {
		name := fmt.Sprint("part", i)
		if depth < 2 && g.IntN(3) == 0 {
			name = g.pick(name, "../"+filepath.Base(dir)+name)
			g.kustomization(filepath.Join(dir, name), depth+1)
		} else {
			name = g.rarely(g.pick("", "./", "sub/"), "../") + name + ".yaml"
			g.files[filepath.Join(dir, name)] = g.file()
		}
		entries = append(entries, g.rarely(name, "absent.yaml", ".", "..", "12", name+"/", name+", "+name))
	}
	g.files[filepath.Join(dir, g.rarely("kustomization.yaml", "Kustomization", "other.yaml"))] = g.rarely("resources", "resource") +
		": [" + strings.Join(entries, ", ") + "]\n" + g.rarely(g.pick("", "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n"),
		"kind: [a]\n", "apiVersion: v1\n", "namePrefix: p-\n", "namespace: ns\n", "sortOptions: {order: fifo}\n", "kind: Component\n")
}

// reference is `kustomize build` on the disk, with its output read as Argo CD reads it.
func reference(dir string) ([]manifest.Object, error) {
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified
	built, err := krusty.MakeKustomizer(options).Run(filesys.MakeFsOnDisk(), dir)
	if err != nil {
		return nil, err
	}
	text, err := built.AsYaml()
	if err != nil {
		return nil, err
	}
	return manifest.Parse("output", text)
}

func newBuild(t *testing.T, root string, files map[string]string) *Build {
	t.Helper()
	for name, text := range files {
		name = filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	ws, err := workspace.Confined(root)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { ws.Close() })
	loader := helm.Loader{
		Opener:  input.Disk{Secrets: &input.Secrets{Redactor: &redact.Redactor{}}},
		Remote:  input.NewRemote(fetch.New(fetch.Config{Offline: true})),
		Sandbox: &sandbox.Sandbox{}, Uses: func(*workspace.Workspace, string) {},
	}
	return &Build{Loader: loader, Workspace: ws, Dir: "top/app", Warn: func(finding.Finding) {}}
}

func dataOf(objects []manifest.Object) (data []map[string]any) {
	for _, object := range objects {
		data = append(data, object.Data)
	}
	return data
}

// agree requires the objects that kustomize gives, or an error where it fails.
func agree(t *testing.T, label string, files map[string]string) (built bool) {
	t.Helper()
	root := t.TempDir()
	build := newBuild(t, root, files)
	want, wantErr := reference(filepath.Join(root, build.Dir))
	got, err := build.Run(t.Context())
	if (err == nil) != (wantErr == nil) {
		t.Errorf("%s: got %v, and kustomize %v\n%.300q", label, err, wantErr, files)
	} else if diff := cmp.Diff(dataOf(want), dataOf(got)); diff != "" {
		t.Errorf("%s (-kustomize +ours):\n%s", label, diff)
	}
	return err == nil
}

func TestRandomTreesAgreeWithKustomize(t *testing.T) {
	const seeds = 400
	failed := 0
	for seed := range uint64(seeds) {
		g := trees{rand.New(rand.NewPCG(seed, 7)), map[string]string{}}
		g.kustomization("top/app", 0)
		if seed%2 == 0 {
			// So many documents make the app one for batches.
			for name := range g.files {
				if strings.Contains(filepath.Base(name), "part") {
					g.files[name] = strings.Repeat("# nothing\n---\n", 110) + g.files[name]
				}
			}
		}
		if !agree(t, fmt.Sprint("seed ", seed), g.files) {
			failed++
		}
	}
	if min(failed, seeds-failed) < seeds/10 {
		t.Errorf("%d of %d trees were refused; each outcome needs its share", failed, seeds)
	}
}

func TestEveryScalarAgreesWithKustomize(t *testing.T) {
	for _, scalar := range scalars {
		for _, place := range []string{"spec:\n  map:", "  annotations:", "  labels:"} {
			agree(t, place+" "+scalar, map[string]string{
				"top/app/kustomization.yaml": "resources: [a.yaml]",
				"top/app/a.yaml":             "apiVersion: v1\nkind: A\nmetadata:\n  name: a\n" + place + "\n    key: " + scalar + "\n",
			})
		}
	}
}

// Transformers write nodes without a tag, so the text alone decides their type.
func TestEveryScalarThatATransformerWritesAgreesWithKustomize(t *testing.T) {
	fields := []string{
		"namespace: %q", "commonAnnotations: {%q: a}", "labels: [{pairs: {a: %q}}]", "images: [{name: a, newName: %q}]",
	}
	for _, text := range append([]string{"a\nb", "a\n\n", "\na", " a", "a ", "a: b", "-", "---", "<<", "\ta"}, scalars...) {
		for _, field := range fields {
			field = fmt.Sprintf(field, text)
			agree(t, field, map[string]string{
				"top/app/kustomization.yaml": "resources: [a.yaml]\n" + field,
				"top/app/a.yaml":             "apiVersion: v1\nkind: A\nmetadata:\n  name: a\nspec:\n  containers: [{image: a}]\n",
			})
		}
	}
}

func TestLostTextFailsALargeAppToo(t *testing.T) {
	files := map[string]string{"top/app/kustomization.yaml": "resources:\n"}
	for i := range 300 {
		files["top/app/kustomization.yaml"] += fmt.Sprintf("- %d.yaml\n", i)
		files[fmt.Sprintf("top/app/%d.yaml", i)] = fmt.Sprintf("{apiVersion: a.io/v1, kind: A, metadata: {name: a%d}}\n", i)
	}
	files["top/app/250.yaml"] += "spec: {}\n"
	files["top/app/290.yaml"] += "spec: {}\n"
	_, err := newBuild(t, t.TempDir(), files).Run(t.Context())
	if err == nil || !strings.HasPrefix(err.Error(), "top/app/250.yaml:2: the document has ended") {
		t.Errorf("got %v, want the first of the two files", err)
	}
}
