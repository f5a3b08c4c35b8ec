package owners_test

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/owners"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/schema"
	"github.com/argocdcmp/argocd-cmp/test/kindstest"
)

type groupKind struct{ group, kind string }

// schemaFields returns the leaves below spec of each kind that has an owner and a schema, in all its versions.
// Kubernetes' own kinds and Argo CD's are not among them.
func schemaFields(t *testing.T) map[groupKind][]manifest.Path {
	fields, spec := map[groupKind][]manifest.Path{}, manifest.Keys("spec")
	add := func(kind groupKind, object reflect.Type) {
		field, _ := object.FieldByName("Spec")
		fields[kind] = append(fields[kind], typeLeaves(field.Type, spec, nil)...)
	}
	for _, owner := range owners.All() {
		if owner.Types != nil {
			for _, known := range owner.Types() {
				add(groupKind{known.Group, known.Kind}, known.Go)
			}
		}
	}
	for _, api := range schema.APIs() {
		whole, err := api.Schema()
		if err != nil {
			t.Fatal(err)
		}
		if kind := (groupKind{api.Group, api.Kind}); api.Group != "argoproj.io" && api.SpecFile == "" {
			root := whole.Properties["spec"]
			fields[kind] = append(fields[kind], schemaLeaves(&root, spec)...)
		}
	}
	return fields
}

func typeLeaves(typ reflect.Type, at manifest.Path, open []reflect.Type) []manifest.Path {
	switch {
	case typ.Kind() == reflect.Pointer:
		return typeLeaves(typ.Elem(), at, open)
	case typ.Kind() == reflect.Slice:
		return typeLeaves(typ.Elem(), at.Index(0), open)
	case typ.Kind() != reflect.Struct || slices.Contains(open, typ) ||
		reflect.PointerTo(typ).Implements(reflect.TypeFor[json.Unmarshaler]()):
		return []manifest.Path{at}
	}
	var leaves []manifest.Path
	for field := range typ.Fields() {
		inner := at
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			inner = at.Key(name)
		}
		leaves = append(leaves, typeLeaves(field.Type, inner, append(open, typ))...)
	}
	return leaves
}

func schemaLeaves(props *apiextensionsv1.JSONSchemaProps, at manifest.Path) []manifest.Path {
	if props.Items != nil {
		return schemaLeaves(props.Items.Schema, at.Index(0))
	}
	if len(props.Properties) == 0 {
		return []manifest.Path{at}
	}
	var leaves []manifest.Path
	for name, inner := range props.Properties {
		leaves = append(leaves, schemaLeaves(&inner, at.Key(name))...)
	}
	return leaves
}

// withValue returns a set whose one object has nothing but a value at a path.
func withValue(kind groupKind, path manifest.Path, value any) *kinds.Set {
	for _, step := range slices.Backward(path) {
		if step.IsIndex {
			value = []any{value}
		} else {
			value = map[string]any{step.Key: value}
		}
	}
	data := tree.Map(value)
	data["apiVersion"], data["kind"], data["metadata"] = kind.group+"/v1", kind.kind, map[string]any{"name": "a"}
	return kinds.NewSet(kinds.Scopes{}, kinds.App{Objects: []manifest.Object{{Data: data}}})
}

func TestEveryFieldHasADeclaredEffect(t *testing.T) {
	declared := map[groupKind]kinds.Declaration{}
	for _, owner := range owners.All() {
		for _, d := range owner.Declared {
			declared[groupKind{d.Group, d.Kind}] = d
		}
	}
	for kind, fields := range schemaFields(t) {
		other := undeclaredFields()[kind.kind]
		for _, path := range fields {
			covers := func(field string) bool { return tree.IsWithin(tree.Pattern(path), "spec."+field) }
			isDeclared := slices.ContainsFunc(strings.Fields(other.computed+" "+other.refused+" "+other.harmless), covers)
			for _, outcome := range declared[kind].Changed {
				if !slices.ContainsFunc(strings.Fields(outcome.Fields), covers) {
					continue
				}
				if isDeclared = true; outcome.Unless != nil {
					continue
				}
				got := kindstest.Describe(owners.Effects(withValue(kind, path, "old"), withValue(kind, path, "new")))
				if !strings.Contains(got, string(outcome.Action)) {
					t.Errorf("a change to %s of a %s gives %q, and not %s", path, kind.kind, got, outcome.Action)
				}
			}
			if !isDeclared {
				t.Errorf("%s of a %s has no declared effect", tree.Pattern(path), kind.kind)
			}
		}
	}
}

func TestOtherDeletions(t *testing.T) {
	for kind, want := range map[string]kinds.Action{
		"v1, kind: Secret":                                          kinds.DeleteObject,
		"networking.k8s.io/v1, kind: Ingress":                       kinds.DeleteObject,
		"gateway.networking.k8s.io/v1, kind: Gateway":               kinds.DeleteObject,
		"monitoring.coreos.com/v1, kind: ServiceMonitor":            kinds.DeleteObject,
		"cluster.x-k8s.io/v1beta1, kind: MachineHealthCheck":        kinds.DeleteObject,
		"source.toolkit.fluxcd.io/v1, kind: OCIRepository":          kinds.DeleteObject,
		"operators.coreos.com/v1, kind: OperatorGroup":              kinds.DeleteObject,
		"kustomize.toolkit.fluxcd.io/v1, kind: Kustomization":       kinds.DeleteData,
		"pubsub.gcp.upbound.io/v1beta1, kind: Subscription":         kinds.DeleteData,
		"monitoring.coreos.com/v1, kind: Prometheus":                kinds.DeleteData,
		"snapshot.storage.k8s.io/v1, kind: VolumeSnapshot":          kinds.DeleteData,
		"postgresql.cnpg.io/v1, kind: Cluster":                      kinds.DeleteData,
		"objectbucket.io/v1alpha1, kind: ObjectBucketClaim":         kinds.DeleteData,
		"infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSCluster": kinds.DeleteData,
	} {
		member := kindstest.Set(t, "metadata: {name: a}, apiVersion: "+kind).All()[0]
		if got := owners.Deletion(member).Action; got != want {
			t.Errorf("%s: got %s, want %s", kind, got, want)
		}
	}
}
