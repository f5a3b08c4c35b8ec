package clusterapi

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	crdvalidation "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	fielderrors "k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
)

const (
	variableSchema  = "schema.openAPIV3Schema"
	variableDefault = variableSchema + ".default"
)

// variableDefinitions checks the variables that a ClusterClass defines.
func (v *verdict) variableDefinitions(variables []tree.Node) {
	v.unique(finding.WebhookClusterClass, variables, "name")
	for _, variable := range variables {
		if name := variable.Text("name"); name == "builtin" || strings.Contains(name, ".") {
			v.refuse(finding.WebhookClusterClass, variable.At("name"), "cannot be builtin, or have a dot in it", "")
		}
		v.metadata(variable.At("deprecatedV1Beta1Metadata"))
		schema := variable.At(variableSchema)
		d := define(schema.Value)
		switch {
		case d == nil || len(structural.ValidateStructural(nil, d.structural)) > 0:
			const hint = "give every field a type and every array its items, and check the patterns"
			v.refuse(finding.WebhookClusterClass, schema, "must be a structural schema, as in a CRD", hint)
		case d.hasBrokenRule():
			v.refuse(finding.WebhookClusterClass, schema, "has a CEL rule that does not compile, or that may cost too much", "")
		case d.hasBrokenDefault():
			v.refuse(finding.WebhookClusterClass, schema, "has a default that does not fit it", "")
		default:
			v.schemaValues(schema)
		}
	}
}

// hasBrokenRule has Kubernetes validate the schema as a CRD's. Only its verdict on the CEL rules counts, since Cluster
// API allows more than a CRD does otherwise.
func (d *definition) hasBrokenRule() bool {
	if cel.NewValidator(d.structural, false, celconfig.PerCallLimit) == nil {
		return false
	}
	crd := &apiextensions.CustomResourceDefinition{}
	crd.Spec.Validation = &apiextensions.CustomResourceValidation{OpenAPIV3Schema: d.schema}
	return slices.ContainsFunc(crdvalidation.ValidateCustomResourceDefinition(context.Background(), crd),
		func(err *fielderrors.Error) bool { return strings.Contains(err.Field, "x-kubernetes-validations") })
}

func (d *definition) hasBrokenDefault() bool {
	errs, err := defaulting.ValidateDefaults(context.Background(), nil, d.structural, false, true)
	return err != nil || len(errs) > 0
}

// schemaValues validates the examples and enums at each level of a schema against that level.
func (v *verdict) schemaValues(schema tree.Node) {
	v.metadata(schema.At("x-metadata"))
	if values := schema.Each("example enum[]"); values != nil {
		d := define(schema.Value)
		for _, value := range values {
			v.value(finding.WebhookClusterClass, value, d)
		}
	}
	for _, inner := range append(schema.At("properties").Fields(), schema.Each("items additionalProperties")...) {
		v.schemaValues(inner)
	}
}
