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

// Argo CD's own tools take less than the plugin does. Each failure is that of helm 3.19, helm 4.2 or kustomize 5.
func TestUTF16InArgoCDsOwnSources(t *testing.T) {
	t.Parallel()
	const (
		a        = "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: a\n"
		b        = "{apiVersion: v1, kind: Namespace, metadata: {name: b}}\n"
		isUTF16  = ": is UTF-16, which Argo CD's Helm cannot read"
		losesOne = ": Argo CD would read only the first document"
	)
	for _, test := range []struct{ file, text, argoCD, want string }{
		{"k/a.yaml", a, "3.5", ""},
		{"k/a.yaml", a + "---\n" + b, "3.5", losesOne},
		{"d/a.yaml", a + "---\n" + b, "3.5", ""},
		{"c/templates/a.yaml", a, "3.2", isUTF16},
		{"c/templates/NOTES.txt", "a", "3.5", ""},
		{"c/values.schema.json", "{}", "3.2", isUTF16},
		{"c/values.yaml", "a: b\n", "3.2", ""},
		{"c/values.yaml", "a: b\n", "3.5", isUTF16},
		{"c/site.yaml", "{}\n", "3.2", ""},
		{"c/site.yaml", "{}\n", "3.5", isUTF16},
	} {
		tree := files{
			".git/HEAD": "", "k/kustomization.yaml": "resources: [a.yaml]", "c/Chart.yaml": someChart,
			"c/templates/a.yaml": a, "c/site.yaml": "", "app.yaml": applicationOf("app", test.file[:1]),
		}
		if test.file[0] == 'c' {
			tree["app.yaml"] = applicationOf("app", "c, helm: {valueFiles: [site.yaml]}")
		}
		tree[test.file], _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(test.text)
		got := runIn(t, tree.write(t, t.TempDir()), nil, "check", "--app=app.yaml", "--argocd-version="+test.argoCD)
		if test.want == "" {
			got.want(t, 0, "check passed: 1 app")
		} else {
			got.want(t, exitRender, test.file+test.want)
		}
	}
}

// A revision has the line ends that Argo CD's checkout gets, and not those of the user's.
func TestLineEndsAreThoseOfArgoCDsCheckout(t *testing.T) {
	t.Parallel()
	const lf, crlf, same = "a\nb\n", "a\r\nb\r\n", "plan: no changes"
	for _, test := range []struct{ autocrlf, attributes, onDisk, want string }{
		{"true", "", lf, same},
		{"true", "", crlf, same},
		{"true", "", "a\r\nc\r\n", "+   c\n"},
		{"input", "", crlf, same},
		{"false", "* text=auto", crlf, same},
		{"false", "*.conf text eol=crlf", lf, same},
		{"false", "*.conf text eol=crlf", crlf, same},
		{"false", "", crlf, `+   b\r`},
		{"true", "*.conf -text", crlf, `+   b\r`},
	} {
		dir := committed(t, files{
			".gitattributes": test.attributes, "app.yaml": applicationOf("app", "k"), "k/a.conf": lf,
			"k/kustomization.yaml": "configMapGenerator: [{name: a, files: [a.conf], options: {disableNameSuffixHash: true}}]",
		})
		files{"k/a.conf": test.onDisk}.write(t, dir)
		environ := []string{
			"PATH=" + os.Getenv("PATH"),
			"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=core.autocrlf", "GIT_CONFIG_VALUE_0=" + test.autocrlf,
		}
		runIn(t, dir, environ, "plan", "--base=HEAD").want(t, 0, test.want)
		if diff := cmp.Diff(test.onDisk, readTree(t, dir)["k/a.conf"]); diff != "" {
			t.Errorf("the checkout changed:\n%s", diff)
		}
	}
}

func TestAChangeToAnOddFileIsSeen(t *testing.T) {
	t.Parallel()
	const (
		object = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n"
		addon  = "{apiVersion: addons.stackhpc.com/v1alpha1, kind: Manifests, metadata: {name: m}, spec: {clusterName: c, " +
			"releaseName: m, targetNamespace: m, manifestSources: [{configMap: {name: m}}]}}\n---\n" +
			"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: m}\ndata:\n  a.yaml: |\n    "
	)
	for _, test := range []struct {
		file, text string
		status     int
		want       string
	}{
		{"my base/a.yaml", "", exitRender, "the change touches this app"},
		{"d/b.YAML", object, 0, "read by no app ==\nd/b.YAML"},
		{"d/a.yaml", object + "# Z\xfcrich\n", exitRender, "d/a.yaml:2: invalid YAML: the file is not UTF-8"},
		{"d/a.yaml", "apiVersion: v1\nkind: A\nmetadata:\n\tname: a\n", exitRender, "indent with spaces and not tabs"},
		{"d/addon.yaml", addon, 0, "d/m\n  deletes ConfigMap/a"},
	} {
		dir := committed(t, files{
			"apps.yaml": applicationOf("d", "d") + "---\n" + applicationOf("k", "k"),
			"d/a.yaml":  object, "d/addon.yaml": addon + object,
			"k/kustomization.yaml":       "resources: ['https://git.example.com/other//a?ref=v1', ../my base]",
			"my base/kustomization.yaml": "resources: [a.yaml]", "my base/a.yaml": object,
		})
		files{test.file: test.text}.write(t, dir)
		runIn(t, dir, []string{"PATH=" + os.Getenv("PATH")}, "plan", "--base=HEAD").want(t, test.status, test.want)
	}
}
