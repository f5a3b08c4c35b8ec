package schema

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

type crd = apiextensionsv1.CustomResourceDefinition

const upstreamDir = "../../shared/upstream"

// upstreamCRDs reads the matching files, each of which holds one version of one kind.
func upstreamCRDs(t *testing.T, pattern string) map[string]*crd {
	t.Helper()
	if _, err := os.Stat(upstreamDir); err != nil {
		t.Skipf("the upstream CRDs are not in %s", upstreamDir)
	}
	names, err := filepath.Glob(filepath.Join(upstreamDir, pattern))
	if err != nil || len(names) == 0 {
		t.Fatalf("no file matches %s: %v", pattern, err)
	}
	crds := map[string]*crd{}
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		var c crd
		if err := yaml.UnmarshalStrict(text, &c); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if len(c.Spec.Versions) != 1 {
			t.Fatalf("%s has %d versions", name, len(c.Spec.Versions))
		}
		crds[idOf(&c)] = &c
	}
	return crds
}

// facts flattens a CRD to one entry for each constraint. It removes the wording and what only kubectl
// shows, and keeps the rest unseen, so a keyword that upstream starts to use is compared too.
func facts(t *testing.T, c *crd) map[string]string {
	t.Helper()
	spec := c.Spec.DeepCopy()
	version := &spec.Versions[0]
	found := schemaFacts(t, *version.Schema.OpenAPIV3Schema)
	version.Schema, version.AdditionalPrinterColumns, version.DeprecationWarning = nil, nil, nil
	version.Storage, version.Deprecated = false, false
	spec.Names = apiextensionsv1.CustomResourceDefinitionNames{Kind: spec.Names.Kind}
	found["the CRD"] = string(marshal(t, spec))
	return found
}

func schemaFacts(t *testing.T, root props) map[string]string {
	t.Helper()
	found := map[string]string{}
	walk("", root, func(path string, node props) {
		node.Description, node.Properties = "", nil
		if node.Items != nil && node.Items.Schema != nil {
			node.Items = nil
		}
		if node.AdditionalProperties != nil && node.AdditionalProperties.Schema != nil {
			node.AdditionalProperties = nil
		}
		node.Required = slices.Sorted(slices.Values(node.Required))
		node.XValidations = slices.Clone(node.XValidations)
		for i := range node.XValidations {
			node.XValidations[i].Message, node.XValidations[i].MessageExpression = "", ""
		}
		found[path] = string(marshal(t, node))
	})
	return found
}

func compareFacts(t *testing.T, upstream, ours map[string]string) {
	t.Helper()
	paths := slices.AppendSeq(slices.Collect(maps.Keys(upstream)), maps.Keys(ours))
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if upstream[path] != ours[path] {
			t.Errorf("%s\nupstream: %s\n    ours: %s", path, upstream[path], ours[path])
		}
	}
}

func TestEveryFactEqualsUpstream(t *testing.T) {
	upstream, ours := upstreamCRDs(t, "crds/*.yaml"), builtInCRDs(t)
	// test/e2e compares Argo CD's kinds with the CRDs in Argo CD's module.
	maps.DeleteFunc(ours, func(_ string, c *crd) bool { return c.Spec.Group == "argoproj.io" })
	maps.DeleteFunc(ours, func(_ string, c *crd) bool { return c.Spec.Names.Kind == "OpenStackClusterTemplate" })
	if diff := cmp.Diff(slices.Sorted(maps.Keys(upstream)), slices.Sorted(maps.Keys(ours))); diff != "" {
		t.Fatalf("kinds (-upstream +ours):\n%s", diff)
	}
	for _, api := range APIs() {
		name := id(api.Group, api.Kind, api.Version)
		if ours[name] == nil || api.SpecFile != "" {
			continue
		}
		t.Run(name, func(t *testing.T) { compareFacts(t, facts(t, upstream[name]), facts(t, ours[name])) })
	}
}

// The provider generates both CRDs from one Go type, so the OpenStackCluster's serves for its template too.
func TestAClusterTemplateHoldsUpstreamsClusterSpec(t *testing.T) {
	ours := builtInCRDs(t)
	for _, cluster := range upstreamCRDs(t, "crds/openstackclusters.*.yaml") {
		template := ours[id(cluster.Spec.Group, "OpenStackClusterTemplate", cluster.Spec.Versions[0].Name)]
		spec := rootOf(template).Properties["spec"].Properties["template"].Properties["spec"]
		compareFacts(t, schemaFacts(t, rootOf(cluster).Properties["spec"]), schemaFacts(t, spec))
	}
}

func TestSyncSpecsEqualUpstream(t *testing.T) {
	for tree, shape := range map[string]string{"understack-v0.5.0": "driver", "understack-pr2228": "service_profiles"} {
		upstream := upstreamCRDs(t, tree+"/components/openstack-sync-operator/crds/*.yaml")
		if len(upstream) != len(specs()) {
			t.Errorf("%s has %d kinds, and we have %d", tree, len(upstream), len(specs()))
		}
		for _, spec := range specs() {
			t.Run(tree+"/"+spec.Kind, func(t *testing.T) {
				ours := builtInCRDs(t)[id(spec.Group, spec.Kind, spec.Version)]
				shapes := shapesOf(t, spec)
				if len(shapes) == 1 {
					rootOf(ours).Properties["spec"] = asCRDSchema(t, shapes[""])
				} else {
					rootOf(ours).Properties["spec"] = asCRDSchema(t, shapes[shape])
				}
				compareFacts(t, facts(t, upstream[idOf(ours)]), facts(t, ours))
			})
		}
	}
}

// asCRDSchema respells what a CRD says otherwise: its objects are closed without saying so, and its uuid
// format, unlike JSON Schema's, lets the hyphens go. TestProfileIDIsKubernetesUUID holds the pattern to that.
func asCRDSchema(t *testing.T, schema props) props {
	t.Helper()
	if schema.Type == "object" {
		if extra := schema.AdditionalProperties; extra == nil || extra.Allows {
			t.Errorf("the object with the fields %v is not closed", slices.Sorted(maps.Keys(schema.Properties)))
		}
		schema.AdditionalProperties = nil
	}
	for name, child := range schema.Properties {
		if name == "profile_id" {
			child.Format, child.Pattern = "uuid", ""
		}
		schema.Properties[name] = asCRDSchema(t, child)
	}
	if schema.Items != nil {
		*schema.Items.Schema = asCRDSchema(t, *schema.Items.Schema)
	}
	return schema
}

func TestWordingIsOurOwn(t *testing.T) {
	normal := func(text string) string {
		return strings.TrimSuffix(strings.ToLower(strings.Join(strings.Fields(text), " ")), ".")
	}
	// Each of upstream's sentences counts on its own too, so that a shortened copy is caught.
	theirs := map[string]bool{}
	for _, pattern := range []string{"crds/*.yaml", "understack-pr2228/components/*/crds/*.yaml"} {
		for _, c := range upstreamCRDs(t, pattern) {
			walk("", *rootOf(c), func(_ string, node props) {
				texts := []string{node.Description}
				for _, rule := range node.XValidations {
					texts = append(texts, rule.Message)
				}
				for _, text := range texts {
					theirs[normal(text)] = true
					for sentence := range strings.SplitSeq(normal(text), ". ") {
						theirs[sentence] = true
					}
				}
			})
		}
	}
	delete(theirs, "")

	ours := wording(t)
	if len(ours) == 0 {
		t.Fatal("found no wording of ours")
	}
	for _, text := range ours {
		for sentence := range strings.SplitSeq(normal(text), ". ") {
			if theirs[sentence] {
				t.Errorf("%q is upstream's wording", text)
			}
		}
	}
}

// wording lists the descriptions and messages in our files, which leaves out those from the k8s.io modules.
func wording(t *testing.T) []string {
	t.Helper()
	var texts []string
	collect := func(keywords []keyword) {
		for _, k := range keywords {
			switch k.name {
			case "doc":
				texts = append(texts, k.value.Value)
			case "rules":
				for message := range pairs(k.value) {
					texts = append(texts, message)
				}
			}
		}
	}
	for _, r := range allDefinitions(t) {
		def, err := newLoader(files).enter(r)
		if err != nil {
			t.Fatal(err)
		}
		collect(def.keywords)
		for _, f := range def.fields {
			collect(f.keywords)
		}
	}
	for _, spec := range specs() {
		for _, shape := range shapesOf(t, spec) {
			walk("", shape, func(_ string, node props) { texts = append(texts, node.Description) })
		}
	}
	return texts
}

func marshal(t *testing.T, value any) []byte {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return text
}
