package appset

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// test/e2e compares the Applications with Argo CD's own. These tests are about what it has no equal of:
// lines, messages, skipping and limits.

// setOf returns an ApplicationSet whose spec starts on line 5.
func setOf(t testing.TB, spec string) manifest.Object {
	t.Helper()
	head := "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: sites}\nspec:"
	objects, err := manifest.Parse("set.yaml", []byte(head+strings.ReplaceAll(spec, "\t", "  ")))
	if err != nil {
		t.Fatal(err)
	}
	return objects[0]
}

// inputsOf serves a txtar archive's files as every repository.
func inputsOf(t testing.TB, archive string) Inputs {
	t.Helper()
	root := t.TempDir()
	if err := txtar.Write(txtar.Parse([]byte(archive)), root); err != nil {
		t.Fatal(err)
	}
	return Inputs{Open: func(_, _ string) (*workspace.Workspace, error) { return workspace.Confined(root) }}
}

// outcome lists the names of a set's Applications, and then its faults.
func outcome(set manifest.Object, inputs Inputs) string {
	result := Expand(set, inputs)
	var lines []string
	for _, app := range result.Applications {
		lines = append(lines, app.Application.Ref().Name)
	}
	for _, err := range result.Failures {
		if err.Position = set.Origin.Locate(err.Field); err.Cause == finding.Skipped {
			lines = append(lines, "skipped "+err.Error())
		} else {
			lines = append(lines, "failed "+err.Error())
		}
	}
	return strings.ReplaceAll(strings.Join(lines, "\n"), "ApplicationSet/sites: ", "")
}

func TestAFaultHasItsLineAndCostsOnlyItsOwnApplications(t *testing.T) {
	inputs := inputsOf(t, "-- sites/a.yaml --\nname: a\n-- sites/b.yaml --\n\nname: [")
	for name, c := range map[string]struct{ spec, want string }{
		"a missing key": {`
	goTemplate: true
	goTemplateOptions: [missingkey=error]
	generators: [{list: {elements: [{name: a, size: s}, {name: b}]}}]
	template:
		metadata: {name: "{{ .name }}"}
		spec: {project: "{{ .size }}"}`,
			"a\nfailed set.yaml:10: for Application/b: spec.template.spec.project: " +
				`template line 1:3: at <.size>: map has no entry for key "size"`},
		"a live service": {`
	generators:
		- list: {elements: [{name: a}]}
		- matrix:
				generators:
					- list: {elements: [{name: b}]}
					- pullRequest: {}
	template: {metadata: {name: "{{name}}"}}`,
			"a\nskipped set.yaml:10: spec.generators[1].matrix.generators[1].pullRequest: this generator needs a live service"},
		"unknown clusters": {`
	generators: [{clusters: {}}]
	template: {metadata: {name: "{{name}}"}}`,
			"in-cluster\nskipped set.yaml:5: spec.generators[0].clusters: no cluster Secret is among"},
		"a broken file": {`
	generators: [{git: {repoURL: r, files: [{path: "sites/*"}]}}]
	template: {metadata: {name: "{{name}}"}}`,
			"failed set.yaml:5: spec.generators[0].git: sites/b.yaml:2: invalid YAML"},
		"a path that leaves the repository": {`
	generators: [{git: {repoURL: r, files: [{path: "../*"}]}}]
	template: {metadata: {name: "{{name}}"}}`,
			"failed set.yaml:5: spec.generators[0].git: .. is outside the repository"},
		"a number in the older language": {`
	generators:
		- list:
				elements:
					- {name: a, count: 1}
	template: {metadata: {name: "{{name}}"}}`,
			"failed set.yaml:8: spec.generators[0].list.elements[0].count: expected a string"},
		"one name twice": {`
	generators: [{list: {elements: [{name: a}, {name: a}, {name: a}]}}]
	template: {metadata: {name: "{{name}}"}}`,
			"a\nfailed set.yaml:6: spec.template.metadata.name: two Applications are named a"},
		"an option that Go would panic at": {`
	goTemplate: true
	goTemplateOptions: [missingKey=error]
	generators: []
	template: {}`,
			`failed set.yaml:6: spec.goTemplateOptions: unknown option "missingKey=error"`},
		"a patch with a wrong type": {`
	generators: [{list: {elements: [{name: a}]}}]
	template: {metadata: {name: a}}
	templatePatch: "spec: {syncPolicy: {automated: {prune: 'true'} } }"`,
			"failed set.yaml:7: for Application/a: spec.templatePatch: spec.syncPolicy.automated.prune: expected a boolean, found a string"},
		"a patch with a number for a label": {`
	generators: [{list: {elements: [{name: a}]}}]
	template: {metadata: {name: a}}
	templatePatch: "metadata: {labels: {count: 3} }"`,
			"failed set.yaml:7: for Application/a: spec.templatePatch: metadata.labels: found number, expected a string"},
		"a patch with numbers where they belong": {`
	generators: [{list: {elements: [{name: a}]}}]
	template: {metadata: {name: a}, spec: {revisionHistoryLimit: 2}}
	templatePatch: "spec: {syncPolicy: {retry: {limit: 5} } }"`,
			"a"},
		"a merge that Argo CD would crash at": {`
	goTemplate: true
	generators:
		- matrix:
				generators:
					- list: {elements: [{values: {a: x}}]}
					- git: {repoURL: r, directories: [{path: sites}], values: {a: z}}
	template: {metadata: {name: a}}`,
			"failed set.yaml:7: spec.generators[0].matrix: a map from a list or a file meets"},
		"endless output": {`
	goTemplate: true
	generators: [{list: {elements: [{name: a}]}}]
	template: {metadata: {name: a, labels: {a: "{{ range 1000000000 }}{{ repeat 1000 $.name }}{{ end }}"}}}`,
			"failed set.yaml:7: for Application/a: spec.template.metadata.labels.a: the template gives more than 4 MiB"},
		"too many": {`
	goTemplate: true
	generators:
		- matrix:
				generators:
					- list: {elements: [{one: 1}]}
					- matrix:
							generators:
								- list: {elementsYaml: "[{{ range 200 }}{a: {{ . }} },{{ end }}]"}
								- list: {elementsYaml: "[{{ range 200 }}{b: {{ . }} },{{ end }}]"}
	template: {metadata: {name: "{{ .a }}-{{ .b }}"}}`,
			"failed set.yaml:10: spec.generators[0].matrix.generators[1].matrix: more than 20000 Applications"},
	} {
		got := outcome(setOf(t, c.spec), inputs)
		if !strings.HasPrefix(got, c.want) || strings.Count(got, "\n") != strings.Count(c.want, "\n") {
			t.Errorf("%s:\ngot  %s\nwant %s", name, got, c.want)
		}
	}
}

func TestAnApplicationsFieldsLeadToTheSetsLines(t *testing.T) {
	set := setOf(t, `
	generators:
		- list:
				elements: [{name: a}]
				template: {spec: {destination: {namespace: own}}}
	template:
		metadata: {name: "{{name}}"}
		spec:
			destination: {name: in-cluster}
			source: {path: old}
	templatePatch: "spec: {source: {path: new}, syncPolicy: {automated: {} } }"`)
	app := Expand(set, Inputs{}).Applications[0].Object(set)
	for field, want := range map[string]int{
		"": 9, "metadata name": 10, "spec destination name": 12, "spec destination namespace": 8,
		"spec source": 13, "spec source path": 14, "spec syncPolicy": 14,
	} {
		if got := app.Origin.Locate(manifest.Keys(strings.Fields(field)...)); got.Line != want {
			t.Errorf("%q is at %s, want line %d", field, got, want)
		}
	}
}

// Argo CD 3.2, which test/e2e links, gives "<no value>" here. Its later source defers the value, as we do.
func TestTheValuesOfAMatrixsSecondGeneratorSeeBothSetsOfParameters(t *testing.T) {
	set := setOf(t, `
	goTemplate: true
	generators:
		- matrix:
				generators:
					- list: {elements: [{env: prod}]}
					- git: {repoURL: r, directories: [{path: "*"}], values: {outer: "{{ .env }}", own: "{{ .path.basename }}"}}
	template: {metadata: {name: "{{ .values.outer }}-{{ .values.own }}"}}`)
	if got := outcome(set, inputsOf(t, "-- web/a.yaml --")); got != "prod-web" {
		t.Errorf("got %s", got)
	}
}

func TestAParameterFileMayBeSavedInAnyWay(t *testing.T) {
	set := setOf(t, `
	generators: [{git: {repoURL: r, files: [{path: "*.yaml"}]}}]
	template: {metadata: {name: "{{name}}"}}`)
	if got := outcome(set, inputsOf(t, "-- a.yaml --\n\ufeffname: a\r\nsize: s\r\n")); got != "a" {
		t.Errorf("got %q", got)
	}
}

func TestNeedsClusters(t *testing.T) {
	for generators, want := range map[string]bool{
		"[{clusters: {}}]": true,
		"[{matrix: {generators: [{list: {}}, {merge: {generators: [{clusters: {}}]}}]}}]": true,
		"[{list: {elements: [{clusters: a}]}}]":                                           false,
	} {
		if got := NeedsClusters(setOf(t, " {generators: "+generators+"}")); got != want {
			t.Errorf("%s: got %t", generators, got)
		}
	}
}

func BenchmarkExpand(b *testing.B) {
	for _, count := range []int{100, 1000} {
		var archive strings.Builder
		for i := range count {
			fmt.Fprintf(&archive, "-- sites/s%d/site.yaml --\nsize: small\n", i)
		}
		inputs := inputsOf(b, archive.String())
		set := setOf(b, `
	goTemplate: true
	generators: [{git: {repoURL: r, files: [{path: "sites/*/site.yaml"}]}}]
	template: {metadata: {name: "{{ .path.basename }}"}, spec: {source: {path: "{{ .path.path }}"}}}`)
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				if got := len(Expand(set, inputs).Applications); got != count {
					b.Fatalf("got %d Applications", got)
				}
			}
		})
	}
}
