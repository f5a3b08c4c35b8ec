package clusterapi

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	crvalidation "k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"sigs.k8s.io/yaml"
)

// definition is one version of one of Cluster API's CRDs.
type definition struct {
	schema     *apiextensions.JSONSchemaProps
	structural *structural.Structural
	validator  crvalidation.SchemaValidator
	rules      *cel.Validator
}

// definitions reads the CRDs from Cluster API's module.
var definitions = sync.OnceValue(func() map[schema.GroupVersionKind]*definition {
	list := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/cluster-api")
	dir := strings.TrimSpace(string(must(list.Output())))
	found := map[schema.GroupVersionKind]*definition{}
	for _, provider := range []string{"core", "bootstrap/kubeadm", "controlplane/kubeadm"} {
		for _, name := range must(filepath.Glob(filepath.Join(dir, provider, "config/crd/bases/*.yaml"))) {
			var crd apiextensionsv1.CustomResourceDefinition
			if err := yaml.Unmarshal(must(os.ReadFile(name)), &crd); err != nil {
				panic(err)
			}
			for _, version := range crd.Spec.Versions {
				kind := schema.GroupVersionKind{Group: crd.Spec.Group, Version: version.Name, Kind: crd.Spec.Names.Kind}
				found[kind] = compile(version.Schema.OpenAPIV3Schema)
			}
		}
	}
	return found
})

func compile(external *apiextensionsv1.JSONSchemaProps) *definition {
	d := &definition{schema: &apiextensions.JSONSchemaProps{}}
	err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(external, d.schema, nil)
	if err != nil {
		panic(err)
	}
	d.structural = must(structural.NewStructural(d.schema))
	d.rules = cel.NewValidator(d.structural, true, celconfig.PerCallLimit)
	if d.validator, _, err = crvalidation.NewSchemaValidator(d.schema); err != nil {
		panic(err)
	}
	return d
}

// crdOf returns nil for a kind that is not Cluster API's own.
func crdOf(o object) *definition { return definitions()[o.GroupVersionKind()] }

// outsideLimits returns what the CRD refuses without its CEL rules.
func (d *definition) outsideLimits(o object) field.ErrorList {
	errs := crvalidation.ValidateCustomResource(nil, o.Object, d.validator)
	return append(errs, listtype.ValidateListSetsAndMaps(nil, d.structural, o.Object)...)
}

func (d *definition) accepts(o object) bool {
	errs := d.outsideLimits(o)
	if len(errs) == 0 {
		errs, _ = d.rules.Validate(context.Background(), nil, d.structural, o.Object, nil, celconfig.RuntimeCELCostBudget)
	}
	return len(errs) == 0
}
