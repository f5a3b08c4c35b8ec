package catalog

import (
	"cmp"
	"sync"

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

	ClusterScoped, HasStatus bool
	// ReplicasPath is that of the scale subresource, if there is one.
	ReplicasPath string
	// These tell whether any field is an embedded resource, is a list of type set or map, or has CEL rules.
	Embeds, KeyedLists, HasRules bool

	props *apiextensionsv1.JSONSchemaProps
	// rules holds a func() *cel.Validator for each field whose rules have been asked for.
	rules sync.Map
}

func (c *CRD) compile() error {
	var props apiextensions.JSONSchemaProps
	err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(c.props, &props, nil)
	if err != nil {
		return err
	}
	if c.Structural, err = structural.NewStructural(&props); err != nil {
		return err
	}
	visitor := structural.Visitor{Structural: func(s *structural.Structural) bool {
		c.Embeds = c.Embeds || s.XEmbeddedResource
		c.KeyedLists = c.KeyedLists || s.XListType != nil && *s.XListType != "atomic"
		c.HasRules = c.HasRules || len(s.XValidations) > 0
		return false
	}}
	visitor.Visit(c.Structural)
	c.Validator, _, err = validation.NewSchemaValidator(&props)
	return cmp.Or(defaulting.PruneDefaults(c.Structural), err)
}

// compileSupplied also refuses a schema that the API server would refuse, since pruning by it would mean nothing.
func (c *CRD) compileSupplied() error {
	if err := c.compile(); err != nil {
		return err
	}
	if errs := structural.ValidateStructural(field.NewPath("openAPIV3Schema"), c.Structural); len(errs) > 0 {
		return errs[0]
	}
	return nil
}
