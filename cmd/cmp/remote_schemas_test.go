package main

import (
	"net/http"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/argocdcmp/argocd-cmp/test/fetchtest"
)

func TestSchemasAtURLs(t *testing.T) {
	const spec = `{"type": "object", "properties": {"spec": {"type": "object", "properties": {"size": {"type": "integer"}}}}}`
	server := fetchtest.NewServer(t, fetchtest.Options{}, http.FileServerFS(fstest.MapFS{
		"crds.yaml": {Data: []byte("\ufeffapiVersion: apiextensions.k8s.io/v1\r\nkind: CustomResourceDefinition\r\n" +
			"spec: {group: example.com, names: {kind: Gadget}, versions: [{name: v1, schema: {openAPIV3Schema: " + spec + "}}]}")},
		"example.com/widget_v1.json": {Data: []byte(spec)},
		"page.html":                  {Data: []byte("<html>")},
		"other.yaml":                 {Data: []byte("kind: ConfigMap")},
	}))
	dir := files{".ytt": "", "objects.yaml": `
{apiVersion: example.com/v1, kind: Gadget, metadata: {name: a}, spec: {size: large}}
---
{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: {size: large}}
---
{apiVersion: example.com/v1, kind: Sprocket, metadata: {name: a}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}
`}.write(t, t.TempDir())
	crds := "--schemas=" + server.URL + "/crds.yaml?token=hunter2"
	catalog := "--schemas=" + server.URL + "/{{.Group}}/{{ .ResourceKind }}_{{.ResourceAPIVersion}}.json"
	cache, allowed := "CMP_CACHE_DIR="+t.TempDir(), "CMP_ALLOWED_HOSTS="+server.Host
	online := []string{"CMP_OFFLINE=false", allowed, cache}

	if got := runIn(t, dir, online, "validate", "objects.yaml"); got.status != 0 {
		t.Errorf("without a URL: %+v", got)
	}
	remoteUntouched(t, server)

	// The first command fills the cache, and the others need no more than that.
	for i, command := range [][]string{{"validate", "objects.yaml"}, {"generate"}, {"check", "--quick"}} {
		environ := online
		if i == 1 {
			environ = []string{cache}
		}
		got := runIn(t, dir, environ, append(command, crds, catalog)...)
		text := got.stdout + got.stderr
		for _, want := range []string{
			"Gadget/a: spec.size: expected an integer, found a string (CRD in " + server.URL + "/crds.yaml",
			"Widget/a: spec.size: expected an integer, found a string (" + server.URL + "/example.com/widget_v1.json)",
		} {
			if got.status != 1 || !strings.Contains(text, want) || strings.Contains(text, "hunter2") {
				t.Errorf("%s: status %d, want %q in\n%s", command[0], got.status, want, text)
			}
		}
		// The catalog is asked for Widget and Sprocket, and for no kind that has a schema already.
		if requests := server.Requests(); len(requests) != 3 {
			t.Errorf("%s: %d requests so far, want 3", command[0], len(requests))
		}
	}

	server.Break("/down/", fetchtest.Status(http.StatusInternalServerError))
	for _, test := range []struct {
		environ       []string
		schemas, want string
	}{
		{[]string{cache, "CMP_ALLOWED_HOSTS=charts.example"}, crds, "is not in CMP_ALLOWED_HOSTS"},
		{nil, catalog, "CMP_OFFLINE forbids"},
		{online, "--schemas=" + server.URL + "/absent.yaml", "absent.yaml: file does not exist"},
		{online, "--schemas=" + server.URL + "/page.html", "the answer is a web page"},
		{online, "--schemas=" + server.URL + "/other.yaml", "holds no CustomResourceDefinition"},
		{online, "--schemas=" + server.URL + "/down/{{.Group}}.json", "answered 500"},
		{online, "--schemas=" + server.URL + "/{{.Kind}}.json", "placeholders may only be"},
	} {
		got := runIn(t, dir, test.environ, "validate", "objects.yaml", test.schemas)
		if got.status != 2 || !strings.Contains(got.stderr, test.want) {
			t.Errorf("%s: got %+v, want %q", test.schemas, got, test.want)
		}
	}
}
