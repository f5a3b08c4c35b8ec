package explain_test

import (
	"compress/gzip"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
	"github.com/argocdcmp/argocd-cmp/internal/report/explain"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
	"github.com/argocdcmp/argocd-cmp/schema"
)

func written(t *testing.T, request explain.Request, format explain.Format) string {
	t.Helper()
	subject, err := explain.Find(request)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := subject.Write(&out, format); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func editorSchema(t *testing.T, request explain.Request) *jsonschema.Schema {
	t.Helper()
	compiled, err := jsonschema.CompileString("editor.json", written(t, request, explain.JSONSchema))
	if err != nil {
		t.Fatal(err)
	}
	return compiled
}

func TestEveryLinkOfAReferenceHasItsHeading(t *testing.T) {
	requests := []explain.Request{{Target: "Deployment"}, {Target: "CustomResourceDefinition"}}
	for _, api := range schema.APIs() {
		requests = append(requests, explain.Request{Target: api.Kind, APIVersion: api.Group + "/" + api.Version})
	}
	for _, request := range requests {
		text, headings := written(t, request, explain.Markdown), map[string]bool{}
		for line := range strings.Lines(text) {
			if heading, found := strings.CutPrefix(strings.TrimSpace(line), "## "); found {
				headings[strings.NewReplacer(".", "", `\`, "").Replace(strings.ToLower(heading))] = true
			}
			if bars := strings.Count(line, "|") - strings.Count(line, `\|`); bars != 0 && bars != 6 {
				t.Errorf("%s has a row without five cells: %s", request.Target, line)
			}
		}
		links := strings.Split(text, "`](#")[1:]
		for _, link := range links {
			if target, _, _ := strings.Cut(link, ")"); !headings[target] {
				t.Errorf("%s links to #%s", request.Target, target)
			}
		}
		if len(links) == 0 {
			t.Errorf("%s has no link", request.Target)
		}
	}
}

// agree allows the editor to miss only what JSON Schema cannot say.
func agree(t *testing.T, editor *jsonschema.Schema, object manifest.Object, opts validate.Options) {
	t.Helper()
	result, err := validate.Objects([]manifest.Object{object}, opts)
	if err != nil {
		t.Fatal(err)
	}
	visible := slices.ContainsFunc(result.Findings, func(f finding.Finding) bool {
		return f.Severity == finding.Error && f.Code != "rule-failed" && f.Code != "duplicate-item" && !strings.HasPrefix(string(f.Code), "webhook-")
	})
	if err := editor.Validate(object.Data); err == nil && visible || err != nil && !result.Failed {
		t.Errorf("%v\nthe editor: %v\nthe sidecar: %+v", object.Data, err, result.Findings)
	}
}

func TestEditorAgreesWithARepositorysSchema(t *testing.T) {
	files, err := workspace.Confined("testdata")
	if err != nil {
		t.Fatal(err)
	}
	defer files.Close()
	editor := editorSchema(t, explain.Request{Target: "NeutronRouterFlavor", Sources: catalog.Sources{Files: files}})
	const credentials = "cloudCredentialsRef: {secretName: a, cloudName: b}, "
	for _, spec := range []string{
		credentials + "name: a", "name: a", credentials + "name: null", credentials + "name: a, mode: null, size: null", credentials + "name: a, nme: null",
		credentials + "name: a, mode: fixed", credentials + "name: a, mode: fixed, size: 1", credentials + "name: a, size: 0", credentials + "name: a, size: big",
		credentials + "name: a, size: true", credentials + "name: a, x-note: a", credentials + "name: a, x-note: 1", "cloudCredentialsRef: {secretName: a}, name: a",
	} {
		objects, err := manifest.Parse("in", []byte("{apiVersion: neutron.understack.rackspace.net/v1alpha1, kind: NeutronRouterFlavor, metadata: {name: a}, spec: {"+spec+"}}"))
		if err != nil {
			t.Fatal(err)
		}
		agree(t, editor, objects[0], validate.Options{Files: files})
	}
}

func TestEditorAgreesWithTheBuiltinSchemas(t *testing.T) {
	file, err := os.Open("../../../../shared/verdicts.jsonl.gz")
	if err != nil {
		t.Skip("needs ../shared beside the repository")
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	editors := map[manifest.Ref]*jsonschema.Schema{}
	for decoder := json.NewDecoder(text); decoder.More(); {
		var line struct{ Object json.RawMessage }
		if err := decoder.Decode(&line); err != nil {
			t.Fatal(err)
		}
		objects, err := manifest.Parse("in", line.Object)
		if err != nil {
			t.Fatal(err)
		}
		ref := objects[0].Ref()
		if ref.Name = ""; editors[ref] == nil {
			editors[ref] = editorSchema(t, explain.Request{Target: ref.Kind, APIVersion: ref.APIVersion})
		}
		agree(t, editors[ref], objects[0], validate.Options{})
	}
}
