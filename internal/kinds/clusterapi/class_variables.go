package clusterapi

import (
	"context"
	"maps"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	crdvalidation "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	fielderrors "k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// variableDefinitions judges the variables that a ClusterClass defines.
func (v *verdict) variableDefinitions(variables []clusterv1.ClusterClassVariable) {
	list := manifest.Keys("spec", "variables")
	unique(v, finding.WebhookClusterClass, list, "name", variables,
		func(v clusterv1.ClusterClassVariable) string { return v.Name })
	for i, variable := range variables {
		if variable.Name == "builtin" || strings.Contains(variable.Name, ".") {
			v.refuse(finding.WebhookClusterClass, list.Index(i).Key("name"), "cannot be builtin, or have a dot in it", "")
		}
		v.metadata(list.Index(i).Key("deprecatedV1Beta1Metadata"), clusterv1.ObjectMeta(variable.DeprecatedV1Beta1Metadata))
		path, props := at(list.Index(i), "schema.openAPIV3Schema"), variable.Schema.OpenAPIV3Schema
		d := define(props)
		switch {
		case d == nil || len(structural.ValidateStructural(nil, d.structural)) > 0:
			const hint = "give every field a type and every array its items, and check the patterns"
			v.refuse(finding.WebhookClusterClass, path, "must be a structural schema, as in a CRD", hint)
		case d.hasBrokenRule():
			v.refuse(finding.WebhookClusterClass, path, "has a CEL rule that does not compile, or that may cost too much", "")
		case d.hasBrokenDefault():
			v.refuse(finding.WebhookClusterClass, path, "has a default that does not fit it", "")
		default:
			v.schemaValues(path, props)
		}
	}
}

// hasBrokenRule has Kubernetes judge the schema as a CRD's. Only its verdict on the CEL rules counts, since Cluster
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
func (v *verdict) schemaValues(path manifest.Path, props clusterv1.JSONSchemaProps) {
	v.metadata(path.Key("x-metadata"), clusterv1.ObjectMeta(props.XMetadata))
	if props.Example != nil {
		v.value(finding.WebhookClusterClass, path.Key("example"), define(props), plain(props.Example))
	}
	if props.Enum != nil {
		d := define(props)
		for i, value := range props.Enum {
			v.value(finding.WebhookClusterClass, path.Key("enum").Index(i), d, plain(value))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(props.Properties)) {
		v.schemaValues(path.Key("properties").Key(name), props.Properties[name])
	}
	if props.Items != nil {
		v.schemaValues(path.Key("items"), *props.Items)
	}
	if props.AdditionalProperties != nil {
		v.schemaValues(path.Key("additionalProperties"), *props.AdditionalProperties)
	}
}
