package main

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

func readTree(t *testing.T, dir string) files {
	t.Helper()
	tree := files{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var text []byte
			text, err = os.ReadFile(filepath.Join(dir, name))
			tree[name] = string(text)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

// TestFilesAsPeopleSaveThem also shows that no pipeline writes to the source tree.
func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := readTree(t, "../../testdata/examples")
	const note = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: note\ndata:\n  text: |\n    Zürich\n    東京\n  more: "
	for name, text := range (files{
		".git/HEAD": "", "plain/.ytt": "", "plain/note.yaml": note + "a\n",
		"both/Chart.yaml":          "apiVersion: v2\nname: both\nversion: 1.0.0\ndependencies:\n  - {name: cluster, version: '*', repository: file://../sub}\n",
		"both/values.yaml":         "more: default\n",
		"both/site.yaml":           "more: Ørsted\n",
		"both/templates/note.yaml": note + "{{ .Values.more }}\n",
		"both/kustomization.yaml":  "namePrefix: x-\npatches:\n  - path: patch.yaml\nconfigMapGenerator:\n  - {name: env, envs: [a.env]}\n",
		"both/patch.yaml":          "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: note\n  labels: {a: b}\n",
		"both/a.env":               "A=é\nB=2\n",
		"sub/Chart.yaml":           "apiVersion: v2\nname: cluster\nversion: 1.0.0\n",
		"sub/values.yaml":          "name: sub\n",
		"sub/templates/a.yaml":     "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: {{ .Values.name }}\n",
	}) {
		clean[name] = text
	}
	render := func(t *testing.T, tree files, site string) (all []string) {
		t.Helper()
		root := tree.write(t, filepath.Join(t.TempDir(), "dépôt 東京"))
		for _, app := range []string{"cluster-chart", "ytt-app", "sync-plugins/sites/lab", "sync-plugins/base", "plain", "both --helm-values-files=" + site} {
			got := runIn(t, root, nil, strings.Fields("generate "+app)...)
			got.objects(t)
			all = append(all, got.stdout+got.stderr)
		}
		if diff := cmp.Diff(tree, readTree(t, root)); diff != "" {
			t.Errorf("the source tree changed:\n%s", diff)
		}
		return all
	}
	want := render(t, clean, "site.yaml")

	inText := func(change func(string) string) func(name, text string) (string, string) {
		return func(name, text string) (string, string) { return name, change(text) }
	}
	inYAML := func(change func(string) string) func(name, text string) (string, string) {
		return func(name, text string) (string, string) {
			if path.Ext(name) == ".yaml" {
				text = change(text)
			}
			return name, text
		}
	}
	renamed := func(from, to string) func(name, text string) (string, string) {
		// Helm knows these two by their names.
		names := strings.NewReplacer("Chart.yaml", "Chart.yaml", "values.yaml", "values.yaml", from, to)
		return func(name, text string) (string, string) { return names.Replace(name), names.Replace(text) }
	}
	for label, save := range map[string]func(name, text string) (string, string){
		"CRLF":             inText(func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }),
		"CR":               inYAML(func(text string) string { return strings.ReplaceAll(text, "\n", "\r") }),
		"byte-order mark":  inText(func(text string) string { return "\ufeff" + text }),
		"no final newline": inText(func(text string) string { return strings.TrimSuffix(text, "\n") }),
		"empty documents":  inYAML(func(text string) string { return text + "---\n# nothing\n---\n" }),
		"UTF-16": inYAML(func(text string) string {
			text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			return text
		}),
		".yml":            renamed(".yaml", ".yml"),
		"non-ASCII names": renamed("e.yaml", "e-ü東.yaml"),
	} {
		t.Run(label, func(t *testing.T) {
			t.Parallel()
			saved := files{}
			for name, text := range clean {
				name, text = save(name, text)
				saved[name] = text
			}
			site, _ := save("site.yaml", "")
			if diff := cmp.Diff(want, render(t, saved, site)); diff != "" {
				t.Error(diff)
			}
		})
	}
}
