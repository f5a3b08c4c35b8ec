// Package kindstest builds objects and sets for the tests of the owners.
package kindstest

import (
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Object merges the insides of YAML flow mappings into one object, later over earlier. A null removes a field.
func Object(t testing.TB, layers ...string) manifest.Object {
	t.Helper()
	merged := []byte("{}")
	for _, layer := range layers {
		patch, err := yaml.YAMLToJSON([]byte("{" + layer + "}"))
		if err == nil {
			merged, err = jsonpatch.MergePatch(merged, patch)
		}
		if err != nil {
			t.Fatalf("%s: %v", layer, err)
		}
	}
	object := manifest.Object{Origin: manifest.Position{}}
	if err := json.Unmarshal(merged, &object.Data); err != nil {
		t.Fatal(err)
	}
	return object
}

// Set returns the set of one app whose namespace is "lab". Each object is the inside of a YAML flow mapping.
func Set(t testing.TB, objects ...string) *kinds.Set {
	t.Helper()
	app := kinds.App{Name: "app", Namespace: "lab"}
	for _, object := range objects {
		app.Objects = append(app.Objects, Object(t, object))
	}
	return kinds.NewSet(kinds.ScopesOf(app.Objects), app)
}

// Paths returns the paths of the faults without a prefix, separated by spaces.
func Paths(faults []finding.Finding, prefix string) string {
	var paths []string
	for _, fault := range faults {
		paths = append(paths, strings.TrimPrefix(fault.Path.String(), prefix))
	}
	return strings.Join(paths, " ")
}

// Misshapen calls check with copies of an object that have a value of each wrong type at each place.
func Misshapen(sound manifest.Object, check func(odd manifest.Object)) {
	odd := manifest.Object{Data: runtime.DeepCopyJSON(sound.Data), Origin: sound.Origin}
	var vary func(value any, set func(any))
	vary = func(value any, set func(any)) {
		for _, wrong := range []any{nil, "x", 1.5, []any{nil, []any{}}, map[string]any{"x": nil}} {
			set(wrong)
			check(odd)
		}
		set(value)
		switch value := value.(type) {
		case map[string]any:
			for key := range value {
				vary(value[key], func(v any) { value[key] = v })
			}
		case []any:
			for i := range value {
				vary(value[i], func(v any) { value[i] = v })
			}
		}
	}
	vary(odd.Data, func(any) {})
}
