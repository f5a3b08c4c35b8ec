package argocd

import (
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// readApplications returns the Applications in a stream, passing over other kinds.
func readApplications(file string, text []byte) ([]Application, error) {
	objects, err := manifest.Parse(file, workspace.Text(text))
	var apps []Application
	for _, object := range objects {
		if IsApplication(object) && err == nil {
			app, failure := NewApplication(object)
			if failure != nil {
				err = failure
			}
			apps = append(apps, app)
		}
	}
	return apps, err
}

const twoApplications = `apiVersion: v1
kind: Namespace
metadata: {name: skipped}
---
---
apiVersion: app.k8s.io/v1beta1
kind: Application
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: first}
spec: {source: {repoURL: r, path: ., aFieldOfALaterVersion: x}}
---
apiVersion: v1
kind: List
items:
  - apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: second}
    spec: {sourceHydrator: {drySource: {repoURL: r, path: dry}}}`

func TestReadApplications(t *testing.T) {
	for _, text := range []string{twoApplications, "\ufeff" + strings.ReplaceAll(twoApplications, "\n", "\r\n")} {
		apps, err := readApplications("f", []byte(text))
		if err != nil || len(apps) != 2 {
			t.Fatalf("got %v, %v", apps, err)
		}
		if apps[0].Name != "first" || apps[1].sources[0].Path != "dry" {
			t.Errorf("got %+v", apps)
		}
	}
}

func TestReadApplicationsNamesTheFault(t *testing.T) {
	_, err := readApplications("f", []byte("{apiVersion: argoproj.io/v1alpha1, kind: Application}"))
	wantError(t, err, "metadata.name is missing")
	for spec, want := range map[string]string{
		"{}":                              "neither spec.source nor spec.sources",
		"{sources: {repoURL: r}}":         "spec.sources: found object, expected a list",
		"{source: {path: a}}":             "spec.source: repoURL is missing",
		"{source: {repoUrl: r}}":          `unknown field "repoUrl"; did you mean repoURL?`,
		oneSource("plugins: {}"):          "did you mean plugin?",
		oneSource("plugin: {envs: []}"):   "did you mean env?",
		oneSource("targetRevision: 1.10"): "spec.source: targetRevision: found number, expected a string",

		oneSource("plugin: {env: [{name: a, value: true}]}"):     "spec.source: plugin.env.value: found bool, expected a string",
		oneSource("plugin: {parameters: [{name: a, value: b}]}"): "takes only name, string, array, map",
	} {
		_, err := sourcesOf(spec, Planner{})
		wantError(t, err, want)
	}
}

func FuzzApplication(f *testing.F) {
	f.Add(twoApplications)
	f.Add("{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: a}, spec: " +
		oneSource("helm: {valueFiles: [$a/b], parameters: [{name: a}]}") + "}")
	root := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		apps, _ := readApplications("f", []byte(text))
		for _, app := range apps {
			planned, err := plannerAt(root).Application(t.Context(), app)
			sources := planned.Sources
			if (err == nil) == (len(sources) == 0) {
				t.Errorf("got %d sources and error %v", len(sources), err)
			}
			for _, source := range sources {
				if source.Dir != "." {
					t.Errorf("%s is not the checkout's only directory", source.Dir)
				}
			}
		}
	})
}
