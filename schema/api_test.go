package schema

import (
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"
)

func id(group, kind, version string) string { return kind + "." + version + "." + group }
func idOf(c *crd) string                    { return id(c.Spec.Group, c.Spec.Names.Kind, c.Spec.Versions[0].Name) }
func rootOf(c *crd) *props                  { return c.Spec.Versions[0].Schema.OpenAPIV3Schema }

// builtInCRDs has what cmp knows of each built-in kind, in the form of upstream's files.
func builtInCRDs(t *testing.T) map[string]*crd {
	t.Helper()
	crds := map[string]*crd{}
	for _, api := range APIs() {
		root, err := api.Schema()
		if err != nil {
			t.Fatal(err)
		}
		version := apiextensionsv1.CustomResourceDefinitionVersion{
			Name: api.Version, Served: true, Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: root},
		}
		if api.Shape != NoStatusSubresource {
			version.Subresources = &apiextensionsv1.CustomResourceSubresources{Status: &apiextensionsv1.CustomResourceSubresourceStatus{}}
		}
		c := &crd{}
		c.Spec.Group, c.Spec.Names.Kind, c.Spec.Scope = api.Group, api.Kind, apiextensionsv1.NamespaceScoped
		if api.Shape == ClusterScoped {
			c.Spec.Scope = apiextensionsv1.ClusterScoped
		}
		c.Spec.Versions = append(c.Spec.Versions, version)
		crds[idOf(c)] = c
	}
	return crds
}

func specs() []API {
	return slices.DeleteFunc(slices.Clone(APIs()), func(api API) bool { return api.SpecFile == "" })
}

// walk visits a schema and all below it. The path of a list's items or a map's values ends in a bracket.
func walk(path string, node props, visit func(path string, node props)) {
	visit(path, node)
	for name, child := range node.Properties {
		walk(path+"."+name, child, visit)
	}
	if node.Items != nil && node.Items.Schema != nil {
		walk(path+"[]", *node.Items.Schema, visit)
	}
	if node.AdditionalProperties != nil && node.AdditionalProperties.Schema != nil {
		walk(path+"[*]", *node.AdditionalProperties.Schema, visit)
	}
}

func allDefinitions(t *testing.T) []ref {
	t.Helper()
	var refs []ref
	err := fs.WalkDir(files, "api", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file := strings.TrimSuffix(strings.TrimPrefix(name, "api/"), ".yaml")
		nodes, err := newLoader(files).parse(file)
		for name := range nodes {
			refs = append(refs, ref{file, name})
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return refs
}

func TestEverySchemaIsStructuralAndCompiles(t *testing.T) {
	rules := 0
	for name, c := range builtInCRDs(t) {
		var internal apiextensions.JSONSchemaProps
		if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(rootOf(c), &internal, nil); err != nil {
			t.Fatal(err)
		}
		root, err := structural.NewStructural(&internal)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		badDefaults, err := defaulting.ValidateDefaults(t.Context(), nil, root, true, true)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for _, err := range append(structural.ValidateStructural(nil, root), badDefaults...) {
			t.Errorf("%s: %v", name, err)
		}
		visitor := structural.Visitor{Structural: func(node *structural.Structural) bool {
			if len(node.XValidations) == 0 {
				return false
			}
			results, err := cel.Compile(node, model.SchemaDeclType(node, false), celconfig.PerCallLimit,
				environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()), cel.NewExpressionsEnvLoader())
			if err != nil {
				t.Errorf("%s: %v", name, err)
			}
			for i, result := range results {
				rules++
				if result.Error != nil || node.XValidations[i].Message == "" {
					t.Errorf("%s: %+v: %v", name, node.XValidations[i], result.Error)
				}
			}
			return false
		}}
		visitor.Visit(root)
	}
	if rules == 0 {
		t.Error("found no rule to compile")
	}
}

func TestEveryFieldIsDescribedInOneLine(t *testing.T) {
	roots := map[string]props{}
	for name, c := range builtInCRDs(t) {
		roots[name] = *rootOf(c)
	}
	for _, spec := range specs() {
		for title, shape := range shapesOf(t, spec) {
			roots[spec.SpecFile+"#"+title] = shape
		}
	}
	for name, root := range roots {
		walk(name, root, func(path string, node props) {
			isField := !strings.HasSuffix(path, "]") && path != name+".metadata"
			if isField && node.Description == "" || strings.Contains(node.Description, "\n") {
				t.Errorf("%s has the description %q", path, node.Description)
			}
		})
	}
}

func TestEveryDefinitionIsUsed(t *testing.T) {
	l := newLoader(files)
	for _, entry := range APIs() {
		if _, err := l.expand(entry.file, entry.Kind); err != nil {
			t.Fatal(err)
		}
	}
	for _, r := range allDefinitions(t) {
		if _, used := l.read[r]; !used {
			t.Errorf("%s.%s is not used", r.file, r.name)
		}
	}
}

func TestOnlyNeededFilesAreParsed(t *testing.T) {
	l := newLoader(files)
	if _, err := l.expand("openstack/v1beta1", "OpenStackCluster"); err != nil {
		t.Fatal(err)
	}
	want := []string{"common", "openstack/select", "openstack/v1beta1", "openstack/v1beta1-machine", "openstack/v1beta1-status"}
	if diff := cmp.Diff(want, slices.Sorted(maps.Keys(l.parsed))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestACallerMayChangeItsCRD(t *testing.T) {
	want := builtInCRDs(t)
	for name, c := range want {
		want[name] = c.DeepCopy()
	}
	for _, c := range builtInCRDs(t) {
		walk("", *rootOf(c), func(_ string, node props) {
			clear(node.Required)
			clear(node.Enum)
			if node.Default != nil {
				clear(node.Default.Raw)
			}
		})
		clear(rootOf(c).Properties)
	}
	if !reflect.DeepEqual(want, builtInCRDs(t)) {
		t.Error("a change to one result shows in the next")
	}
}

func TestUnlistedKindIsAnError(t *testing.T) {
	if _, err := Of("example.com", "OpenStackCluster").Schema(); err == nil {
		t.Error("a kind of another group has a schema")
	}
}

func BenchmarkCRD(b *testing.B) {
	for _, api := range APIs() {
		b.Run(id(api.Group, api.Kind, api.Version), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := api.Schema(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
