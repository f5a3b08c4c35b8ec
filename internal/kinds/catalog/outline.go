package catalog

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argocdcmp/argocd-cmp/schema"
)

// Outline is the one form in which schemas of every origin are shown and searched. It has JSON Schema's
// meaning: an object is open unless it forbids additional properties. It is never used to judge.
type Outline = apiextensionsv1.JSONSchemaProps

type additional = apiextensionsv1.JSONSchemaPropsOrBool

// Outline describes the whole object by both layers.
func (m Match) Outline() Outline {
	outline := m.API.outline()
	if m.Spec == nil {
		return outline
	}
	spec := m.Spec.Outline()
	if own, both := outline.Properties["spec"]; both {
		own.AllOf = append(own.AllOf, spec)
		spec = own
	}
	if outline.Properties == nil {
		outline.Properties = map[string]Outline{}
	}
	outline.Properties["spec"] = spec
	return outline
}

// Outline describes spec, with the credentials that the schema may lack.
func (s *Spec) Outline() Outline {
	if s.Credentials == nil {
		return jsonOutline(s.Root, nil)
	}
	return withCredentials(jsonOutline(s.Root, nil), s.Credentials.Outline())
}

// withCredentials requires cloudCredentialsRef, and makes room for it in every form that lacks it.
func withCredentials(spec, credentials Outline) Outline {
	if _, declared := spec.Properties[CredentialsField]; !declared && len(spec.Properties) > 0 {
		spec.Properties[CredentialsField] = credentials
	}
	for _, parts := range [][]Outline{spec.AllOf, spec.OneOf, spec.AnyOf} {
		for i := range parts {
			parts[i] = withCredentials(parts[i], credentials)
		}
	}
	if !slices.Contains(spec.Required, CredentialsField) {
		spec.Required = append(slices.Clip(spec.Required), CredentialsField)
	}
	return spec
}

func (a *API) outline() Outline {
	switch {
	case a == nil:
		return Outline{Type: "object"}
	case a.CRD != nil:
		outline := *a.CRD.props.DeepCopy()
		closeObjects(&outline, true)
		return outline
	case a.JSON != nil:
		return jsonOutline(a.JSON.Root, nil)
	default:
		return TypeOutline(a.Type)
	}
}

// closeObjects states what a CRD leaves unsaid: that pruning allows no other field, and which fields every resource
// has.
func closeObjects(o *Outline, isResource bool) {
	for name, property := range o.Properties {
		closeObjects(&property, property.XEmbeddedResource)
		o.Properties[name] = property
	}
	if items := ItemsOf(*o); items != nil {
		closeObjects(items, items.XEmbeddedResource)
	}
	if values := ValuesOf(*o); values != nil {
		closeObjects(values, values.XEmbeddedResource)
	}
	dropsUnknown := o.XPreserveUnknownFields == nil || !*o.XPreserveUnknownFields
	if o.Type == "object" && o.AdditionalProperties == nil && dropsUnknown {
		o.AdditionalProperties = &additional{}
	}
	if isResource {
		fields := map[string]Outline{"apiVersion": {Type: "string"}, "kind": {Type: "string"}}
		maps.Copy(fields, o.Properties)
		fields["metadata"] = TypeOutline(reflect.TypeFor[metav1.ObjectMeta]())
		o.Properties = fields
		for _, name := range []string{"apiVersion", "kind"} {
			if !slices.Contains(o.Required, name) {
				o.Required = append(o.Required, name)
			}
		}
	}
}

// TypeOutline describes one of Kubernetes' Go types.
func TypeOutline(t reflect.Type) Outline { return typeOutline(t, nil) }

func typeOutline(t reflect.Type, parents []reflect.Type) Outline {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	var o Outline
	switch o.Type, o.Format = JSONType(t); {
	case o.Format == "int-or-string":
		return Outline{XIntOrString: true}
	case o.Type == "array":
		o.Items = &apiextensionsv1.JSONSchemaPropsOrArray{Schema: new(typeOutline(t.Elem(), parents))}
	case t.Kind() == reflect.Map:
		o.AdditionalProperties = &additional{Allows: true, Schema: new(typeOutline(t.Elem(), parents))}
	case o.Type == "object" && !slices.Contains(parents, t):
		docs := schema.DocsOf(t)
		o.Description, o.Properties, o.AdditionalProperties = docs[""], map[string]Outline{}, &additional{}
		for name, field := range Fields(t) {
			property := typeOutline(field.Type, append(parents, t))
			property.Description = cmp.Or(docs[name], property.Description)
			o.Properties[name] = property
		}
	}
	return o
}

// ItemsOf returns the outline of a list's items, or nil.
func ItemsOf(o Outline) *Outline {
	if o.Items == nil {
		return nil
	}
	return o.Items.Schema
}

// ValuesOf returns the outline of a map's values, or nil.
func ValuesOf(o Outline) *Outline {
	if o.AdditionalProperties == nil {
		return nil
	}
	return o.AdditionalProperties.Schema
}

// Flat returns one level of an outline with the fields of all its parts and alternatives in one place.
// A field is required if a part requires it, or every alternative does.
func Flat(o Outline) Outline {
	for _, part := range o.AllOf {
		part = Flat(part)
		o = merge(o, part)
		o.Required = slices.Concat(o.Required, part.Required)
		o.Description, o.Type = cmp.Or(o.Description, part.Description), cmp.Or(o.Type, part.Type)
		o.Format, o.Pattern = cmp.Or(o.Format, part.Format), cmp.Or(o.Pattern, part.Pattern)
		o.Default = cmp.Or(o.Default, part.Default)
		o.Minimum, o.Maximum = cmp.Or(part.Minimum, o.Minimum), cmp.Or(part.Maximum, o.Maximum)
		o.MinLength, o.MaxLength = cmp.Or(part.MinLength, o.MinLength), cmp.Or(part.MaxLength, o.MaxLength)
		o.MinItems, o.MaxItems = cmp.Or(part.MinItems, o.MinItems), cmp.Or(part.MaxItems, o.MaxItems)
		if len(part.Enum) > 0 {
			o.Enum = part.Enum
		}
		if o.OneOf == nil {
			o.OneOf = part.OneOf
		}
	}
	o.AllOf = nil
	for _, alternatives := range [][]Outline{o.OneOf, o.AnyOf} {
		var shared []string
		for i, alternative := range alternatives {
			alternative = Flat(alternative)
			if o = merge(o, alternative); i == 0 {
				shared = slices.Clone(alternative.Required)
			}
			shared = slices.DeleteFunc(shared, func(name string) bool { return !slices.Contains(alternative.Required, name) })
		}
		o.Required = slices.Concat(o.Required, shared)
	}
	return o
}

func merge(o, part Outline) Outline {
	fields := maps.Clone(part.Properties)
	if fields == nil {
		fields = map[string]Outline{}
	}
	for name, own := range o.Properties {
		if other, both := fields[name]; both && !reflect.DeepEqual(own, other) {
			own.AllOf = append(slices.Clip(own.AllOf), other)
		}
		fields[name] = own
	}
	o.Properties, o.Items = fields, cmp.Or(o.Items, part.Items)
	if ValuesOf(o) == nil && part.AdditionalProperties != nil {
		o.AdditionalProperties = part.AdditionalProperties
	}
	return o
}
