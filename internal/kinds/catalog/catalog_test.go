package catalog

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
)

// A kind that the scan missed would go unchecked without a word.
func FuzzScanKinds(f *testing.F) {
	const other = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nspec: {group: a.b, names: {kind: Other}, versions: [{name: v1}]}\n---\n"
	for _, kind := range []string{"kind: Widget", "'kind' : \"Widget\"", "kind:\n      Widget", "kind: &k Widget", "kind: !!str Widget",
		"kind: >-\n      Widget", "kind: # why\n      Widget", `kind: "Wid\x67et"`, "kind: widget-2"} {
		f.Add(other + "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nspec:\n  group: a.b\n  versions: [{name: v1}]\n  names:\n    " + kind + "\n")
	}
	f.Fuzz(func(t *testing.T, text string) {
		names := scanKinds([]byte(text))
		offers, err := parseCRDs("crd.yaml", []byte(text))
		if names == nil || err != nil {
			return
		}
		for _, o := range offers {
			legal := strings.Trim(strings.ToLower(o.Kind), "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
			if legal && !slices.Contains(names, o.Kind) {
				t.Errorf("the scan found %q, but not %s", names, o.Kind)
			}
		}
	})
}

func TestKubernetesLabelFollowsGoMod(t *testing.T) {
	text, err := os.ReadFile("../../../go.mod")
	if err != nil {
		t.Fatal(err)
	}
	_, minor, _ := strings.Cut(KubernetesLabel, "Kubernetes 1.")
	if !strings.Contains(string(text), "\tk8s.io/client-go v0."+minor+".") {
		t.Errorf("go.mod does not have the client-go of %q", KubernetesLabel)
	}
}

// Form accepts a value by one form alone, which is sound only while this holds.
func TestBuiltinFormsExcludeEachOther(t *testing.T) {
	pairs := 0
	for gvk, file := range builtinSpecs() {
		spec, err := file.load()
		if err != nil {
			t.Fatal(err)
		}
		if spec.forms == nil {
			continue
		}
		if root := spec.Root; len(root.Properties)+len(root.Required)+len(root.AllOf)+len(root.AnyOf) > 0 || root.Not != nil || root.If != nil {
			t.Errorf("%s asks for more than one of its forms", gvk.Kind)
		}
		forbids := func(a, b *jsonschema.Schema) bool {
			return a.AdditionalProperties == false && slices.ContainsFunc(b.Required, func(name string) bool { return Field(a, name) == nil })
		}
		for i, a := range spec.forms {
			for _, b := range spec.forms[:i] {
				if pairs++; !forbids(a, b) && !forbids(b, a) {
					t.Errorf("%s: a spec could be both %s and %s", gvk.Kind, a.Title, b.Title)
				}
			}
		}
	}
	if pairs == 0 {
		t.Error("no built-in spec has forms")
	}
}

// Query.SpecOnly leaves the CRD out, which is sound only while this holds.
func TestEnvelopesLeaveSpecOpen(t *testing.T) {
	for _, o := range builtinOffers() {
		api, err := o.load()
		if err != nil {
			t.Fatal(err)
		}
		if api.CRD == nil {
			continue
		}
		if err := (&CRD{props: api.CRD.props}).compileSupplied(); err != nil {
			t.Errorf("%s: %v", o.GroupVersionKind, err)
		}
		spec := api.CRD.props.Properties["spec"]
		spec.Description = ""
		open := Outline{Type: "object", XPreserveUnknownFields: new(true)}
		if o.envelope && (spec.String() != open.String() || api.CRD.HasRules || api.CRD.ClusterScoped) {
			t.Errorf("the CRD of %s has something to say about a spec", o.Kind)
		}
	}
}

func TestNarrow(t *testing.T) {
	object := func(fields map[string]structural.Structural) structural.Structural {
		return structural.Structural{Properties: fields}
	}
	s := object(map[string]structural.Structural{"a": object(map[string]structural.Structural{"x": {}, "y": {}}), "b": {}, "c-d": {}})
	const whole = "a a.x a.y b c-d"
	for _, test := range []struct{ rule, fieldPath, want string }{
		{"has(self.a)", "", "a"},
		{"has(self.a.x) && self.b > 1", "", "a a.x b"},
		{"self.a == self.a", "", "a a.x a.y"},
		{"has(self.a\n.x)", "", "a a.x a.y"},
		{"self.a.?x.hasValue()", "", "a a.x a.y"},
		{"self.b.size() > 0", ".a.y", "a a.y b"},
		{"self.b > 0", "['c-d']", whole},
		{"self.b > 0", ".a['x']", whole},
		{"self.c__dash__d > 0", "", whole},
		{"self.?b.hasValue()", "", whole},
		{"[self].all(s, s.b > 0)", "", whole},
		{"self.b > oldSelf.value().a.x", "", whole},
	} {
		var got []string
		narrowed := narrow(&s, []apiextensionsv1.ValidationRule{{Rule: test.rule, FieldPath: test.fieldPath}})
		for _, name := range slices.Sorted(maps.Keys(narrowed.Properties)) {
			got = append(got, name)
			for _, inner := range slices.Sorted(maps.Keys(narrowed.Properties[name].Properties)) {
				got = append(got, name+"."+inner)
			}
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%+v: kept %q", test, got)
		}
	}
}
