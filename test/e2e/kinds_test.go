package e2e

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

// shape is the part of a schema that gives names and types. A CRD and JSON Schema write it alike.
type shape struct {
	Type                 any
	Required             []string
	Properties           map[string]*shape
	Items                *shape
	AdditionalProperties json.RawMessage
	AnyOf                []*shape
}

// fields adds a line for each field, with its type and whether it is required.
func (s *shape) fields(path string, found map[string]string) {
	types := []*shape{s}
	if len(s.AnyOf) > 0 {
		types = s.AnyOf
	}
	for _, one := range types {
		names, isList := one.Type.([]any)
		if !isList {
			names = []any{one.Type}
		}
		for _, name := range names {
			if name, isText := name.(string); isText && name != "null" {
				found[path] += " " + name
			}
		}
	}
	for name, field := range s.Properties {
		if at := path + "." + name; at != ".status" && at != ".metadata" && at != ".kind" && at != ".apiVersion" {
			found[at] = "optional"
			if slices.Contains(s.Required, name) {
				found[at] = "required"
			}
			field.fields(at, found)
		}
	}
	if s.Items != nil {
		s.Items.fields(path+"[]", found)
	}
	if values := new(shape); json.Unmarshal(s.AdditionalProperties, values) == nil {
		values.fields(path+"[*]", found)
	}
}

// newerFields are the endings of the fields that the built-in schemas have and the linked Argo CD has not.
var newerFields = []string{
	".tagPrefix", ".disableExtensionFilter", ".syncSource.repoURL", ".excludeArchivedRepos", ".includeArchivedRepos",
	".drySource.helm", ".drySource.kustomize", ".drySource.directory", ".drySource.plugin",
	".clusterResourceWhitelist[].name", ".clusterResourceBlacklist[].name", ".sourceIntegrity", ".syncOverrun",
}

// ARGOCD_CRDS names the manifests/crds directory of the commit that the schemas describe. Then no field is excused.
func TestBuiltInSchemasHaveArgoCDsFields(t *testing.T) {
	module := run(t, exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/argoproj/argo-cd/v3"))
	newest := os.Getenv("ARGOCD_CRDS")
	dir := cmp.Or(newest, filepath.Join(strings.TrimSpace(string(module)), "manifests", "crds"))
	for _, kind := range []string{"Application", "ApplicationSet", "AppProject"} {
		var crd struct {
			Spec struct {
				Versions []struct {
					Schema struct{ OpenAPIV3Schema shape }
				}
			}
		}
		check(t, yaml.Unmarshal(read(t, dir, strings.ToLower(kind)+"-crd.yaml"), &crd))
		var explained shape
		check(t, json.Unmarshal(run(t, exec.Command(product(t), "explain", kind, "--output", "json-schema")), &explained))
		theirs, ours := map[string]string{}, map[string]string{}
		crd.Spec.Versions[0].Schema.OpenAPIV3Schema.fields("", theirs)
		explained.fields("", ours)
		t.Logf("%s: Argo CD has %d fields, and we have %d", kind, len(theirs), len(ours))

		for _, path := range slices.Sorted(maps.Keys(theirs)) {
			if ours[path] != theirs[path] {
				t.Errorf("%s%s is %q to Argo CD, and %q to us", kind, path, theirs[path], ours[path])
			}
		}
		for _, path := range slices.Sorted(maps.Keys(ours)) {
			isNewer := slices.ContainsFunc(newerFields, func(ending string) bool { return strings.Contains(path, ending) })
			if _, known := theirs[path]; !known && (!isNewer || newest != "") {
				t.Errorf("Argo CD has no %s%s", kind, path)
			}
		}
	}
}
