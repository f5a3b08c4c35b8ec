package catalog

import (
	"errors"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// CRD is one version of a custom resource, set up as the API server sets it up.
type CRD struct {
	Structural *structural.Structural
	Validator  validation.SchemaValidator
	// Rules is nil if no CEL rule applies on create.
	Rules *Rules

	ClusterScoped bool
	// Subresources is never nil.
	Subresources *apiextensionsv1.CustomResourceSubresources
	// Embeds and KeyedLists tell whether any field is an embedded resource, or a list of type set or map.
	Embeds, KeyedLists bool

	props *apiextensionsv1.JSONSchemaProps
}

func compileCRD(
	version apiextensionsv1.CustomResourceDefinitionVersion, scope apiextensionsv1.ResourceScope,
) (*CRD, error) {
	if version.Schema == nil || version.Schema.OpenAPIV3Schema == nil {
		return nil, errors.New("it has no schema.openAPIV3Schema")
	}
	crd := &CRD{
		props:         version.Schema.OpenAPIV3Schema,
		ClusterScoped: scope == apiextensionsv1.ClusterScoped,
		Subresources:  version.Subresources,
	}
	if crd.Subresources == nil {
		crd.Subresources = &apiextensionsv1.CustomResourceSubresources{}
	}
	var props apiextensions.JSONSchemaProps
	err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(crd.props, &props, nil)
	if err != nil {
		return nil, err
	}
	if crd.Structural, err = structural.NewStructural(&props); err != nil {
		return nil, err
	}
	if err := defaulting.PruneDefaults(crd.Structural); err != nil {
		return nil, err
	}
	if crd.Validator, _, err = validation.NewSchemaValidator(&props); err != nil {
		return nil, err
	}
	visitor := structural.Visitor{Structural: func(s *structural.Structural) bool {
		crd.Embeds = crd.Embeds || s.XEmbeddedResource
		crd.KeyedLists = crd.KeyedLists || s.XListType != nil && *s.XListType != "atomic"
		return false
	}}
	visitor.Visit(crd.Structural)
	crd.Rules = rulesOf(crd.Structural, true)
	return crd, nil
}

// checkStructure refuses a schema that the API server would refuse, since pruning by it would mean nothing.
func (c *CRD) checkStructure() error {
	if errs := structural.ValidateStructural(field.NewPath("openAPIV3Schema"), c.Structural); len(errs) > 0 {
		return errs[0]
	}
	return nil
}
