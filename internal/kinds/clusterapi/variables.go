package clusterapi

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	crvalidation "k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/runtime"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
)

// definition is the schema of one of a ClusterClass's variables, ready for Kubernetes' own code. That code validates
// objects, so the schema is that of an object whose only field is the value.
type definition struct {
	schema     *apiextensions.JSONSchemaProps
	structural *structural.Structural
}

// define returns nil for a schema that Kubernetes cannot use.
func define(schema any) *definition {
	// The conversion from v1beta1 writes out a false that Kubernetes takes only by its absence.
	own := tree.Rewrite(nil, schema, func(place tree.Place, value any) any {
		if place.Up(0) == "x-kubernetes-preserve-unknown-fields" && value == false {
			return nil
		}
		return value
	})
	wrapped := map[string]any{"type": "object", "properties": map[string]any{"value": own}}
	text, err := json.Marshal(wrapped)
	var external apiextensionsv1.JSONSchemaProps
	if err != nil || json.Unmarshal(text, &external) != nil {
		return nil
	}
	d := &definition{schema: &apiextensions.JSONSchemaProps{}}
	if apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&external, d.schema, nil) != nil {
		return nil
	}
	if d.structural, err = structural.NewStructural(d.schema); err != nil {
		return nil
	}
	return d
}

// defaulted returns a copy of a value with the schema's defaults. A nil value is an absent one.
func (d *definition) defaulted(value any) any {
	if d == nil {
		return value
	}
	wrapped := map[string]any{}
	if value != nil {
		wrapped["value"] = runtime.DeepCopyJSONValue(value)
	}
	defaulting.Default(wrapped, d.structural)
	return wrapped["value"]
}

// value checks the value of a variable.
func (v *verdict) value(code finding.Code, value tree.Node, d *definition) {
	validator, _, err := crvalidation.NewSchemaValidator(d.schema)
	if err != nil {
		return
	}
	refuse := func(field, message string) {
		inner := tree.Path(field)
		v.refuse(code, tree.Node{Path: slices.Concat(value.Path, inner[min(1, len(inner)):])}, message, "")
	}
	wrapped := map[string]any{"value": d.defaulted(value.Value)}
	errs := crvalidation.ValidateCustomResource(nil, wrapped, validator)
	for _, err := range errs {
		// The error's own detail may quote the value.
		refuse(err.Field, "does not fit the variable's schema: "+strings.ToLower(err.Type.String()))
	}
	tracking := structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}
	for _, field := range pruning.PruneWithOptions(wrapped, d.structural, false, tracking) {
		refuse(field, "is no field of the variable's schema")
	}
	if rules := cel.NewValidator(d.structural, false, celconfig.PerCallLimit); rules != nil && len(errs) == 0 {
		errs, _ = rules.Validate(context.Background(), nil, d.structural, wrapped, nil, celconfig.RuntimeCELCostBudget)
		for _, err := range errs {
			refuse(err.Field, "breaks a rule of the variable's schema: "+err.Detail)
		}
	}
}
