package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"sigs.k8s.io/yaml"
)

// shapesOf returns a spec's branches by title, or its one shape under "", with every reference followed.
func shapesOf(t *testing.T, spec API) map[string]props {
	t.Helper()
	var root props
	if err := yaml.UnmarshalStrict(spec.SpecJSON(), &root); err != nil {
		t.Fatal(err)
	}
	definitions := root.Definitions
	unused := maps.Clone(definitions)
	var inline func(props) props
	inline = func(node props) props {
		if node.Ref != nil {
			name := strings.TrimPrefix(*node.Ref, "#/definitions/")
			delete(unused, name)
			node = definitions[name]
		}
		node = *node.DeepCopy()
		node.Title, node.Schema, node.Definitions = "", "", nil
		for name, child := range node.Properties {
			node.Properties[name] = inline(child)
		}
		if node.Items != nil {
			*node.Items.Schema = inline(*node.Items.Schema)
		}
		return node
	}
	shapes := map[string]props{}
	for _, branch := range root.OneOf {
		shapes[branch.Title] = inline(branch)
	}
	if len(shapes) == 0 {
		shapes[""] = inline(root)
	}
	if len(unused) > 0 {
		t.Errorf("%s does not use %v", spec.SpecFile, slices.Sorted(maps.Keys(unused)))
	}
	return shapes
}

func specOf(t *testing.T, kind string) API {
	t.Helper()
	i := slices.IndexFunc(specs(), func(s API) bool { return s.Kind == kind })
	if i < 0 {
		t.Fatalf("no spec for %s", kind)
	}
	return specs()[i]
}

func TestSpecVerdicts(t *testing.T) {
	const (
		flavor      = "NeutronRouterFlavor"
		placeholder = "OpenstackPlaceholder"
		credentials = `"cloudCredentialsRef": {"secretName": "s", "cloudName": "c"}`
		named       = credentials + `, "name": "edge"`
		profiles    = `"service_profiles": [{"driver": "a.B"}]`
	)
	for _, test := range []struct {
		name, kind, fields string
		valid              bool
	}{
		{"driver", flavor, named + `, "driver": "a.B", "meta_info": {"vni_alloc": "on"}`, true},
		{"profiles", flavor, named + `, "is_enabled": false, ` + profiles, true},
		{"both shapes", flavor, named + `, "driver": "a.B", ` + profiles, false},
		{"neither shape", flavor, named, false},
		{"driver with a field of the other shape", flavor, named + `, "driver": "a.B", "is_enabled": true`, false},
		{"profiles with a field of the other shape", flavor, named + `, "meta_info": {}, ` + profiles, false},
		{"unquoted on", flavor, named + `, "driver": "a.B", "meta_info": {"vni_alloc": true}`, false},
		{"flavor without credentials", flavor, `"name": "edge", "driver": "a.B"`, false},
		{"placeholder", placeholder, credentials, true},
		{"unknown field", placeholder, credentials + `, "note": ""`, false},
		{"placeholder without credentials", placeholder, ``, false},
		{"credentials without a cloud", placeholder, `"cloudCredentialsRef": {"secretName": "s"}`, false},
	} {
		t.Run(test.name, func(t *testing.T) {
			spec := specOf(t, test.kind)
			compiler := jsonschema.NewCompiler()
			compiler.LoadURL = func(string) (io.ReadCloser, error) { return nil, errors.New("not self-contained") }
			if err := compiler.AddResource(spec.SpecFile, bytes.NewReader(spec.SpecJSON())); err != nil {
				t.Fatal(err)
			}
			compiled, err := compiler.Compile(spec.SpecFile)
			if err != nil {
				t.Fatal(err)
			}
			var value any
			if err := json.Unmarshal([]byte("{"+test.fields+"}"), &value); err != nil {
				t.Fatal(err)
			}
			if err := compiled.Validate(value); (err == nil) != test.valid {
				t.Errorf("want valid = %t, got %v", test.valid, err)
			}
		})
	}
}

func TestProfileIDIsKubernetesUUID(t *testing.T) {
	pattern := regexp.MustCompile(shapesOf(t, specOf(t, "NeutronRouterFlavor"))["driver"].Properties["profile_id"].Pattern)
	random := rand.New(rand.NewPCG(1, 2))
	edits := []string{"", "", "-", "F", "g", "00", "\n"}
	verdicts := map[bool]int{}
	for range 5000 {
		text := "0123abcd-4567-89ef-ABCD-0123456789ab"
		for range random.IntN(4) {
			i := random.IntN(len(text))
			text = text[:i] + edits[random.IntN(len(edits))] + text[i+1:]
		}
		want := strfmt.Default.Validates("uuid", text)
		verdicts[want]++
		if pattern.MatchString(text) != want {
			t.Fatalf("%q: want %t", text, want)
		}
	}
	if verdicts[true] == 0 || verdicts[false] == 0 {
		t.Errorf("one-sided sample: %v", verdicts)
	}
}
