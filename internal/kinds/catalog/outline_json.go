package catalog

import (
	"cmp"
	"math/big"
	"reflect"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v5"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// jsonOutline describes a schema with its references filled in. Where it recurs, it allows anything.
func jsonOutline(s *jsonschema.Schema, parents []*jsonschema.Schema) Outline {
	if s == nil || slices.Contains(parents, s) {
		return Outline{}
	}
	if s.Always != nil && !*s.Always {
		return Outline{Not: &Outline{}}
	}
	inner := func(sub *jsonschema.Schema) Outline { return jsonOutline(sub, append(parents, s)) }
	each := func(subs []*jsonschema.Schema) (outlines []Outline) {
		for _, sub := range subs {
			outlines = append(outlines, inner(sub))
		}
		return outlines
	}
	o := limits(s)
	o.AllOf, o.AnyOf, o.OneOf = each(s.AllOf), each(s.AnyOf), each(s.OneOf)
	types := slices.DeleteFunc(slices.Clone(s.Types), func(name string) bool { return name == "null" })
	if len(types) > 1 {
		var choice Outline
		for _, name := range s.Types {
			choice.AnyOf = append(choice.AnyOf, Outline{Type: name})
		}
		o.AllOf = append(o.AllOf, choice)
	} else if len(s.Types) > 0 {
		o.Type, o.Nullable = append(types, "null")[0], len(s.Types) > 1
	}
	if s.Not != nil {
		o.Not = new(inner(s.Not))
	}
	if s.If != nil {
		condition := inner(s.If)
		o.AllOf = append(o.AllOf, Outline{Not: &Outline{AnyOf: []Outline{
			{AllOf: []Outline{condition, {Not: new(inner(s.Then))}}},
			{AllOf: []Outline{{Not: &condition}, {Not: new(inner(s.Else))}}},
		}}})
	}
	if items := Items(s); items != nil {
		o.Items = &apiextensionsv1.JSONSchemaPropsOrArray{Schema: new(inner(items))}
	}
	if values := Values(s); values != nil {
		o.AdditionalProperties = &additional{Allows: true, Schema: new(inner(values))}
	} else if s.AdditionalProperties == false {
		o.AdditionalProperties = &additional{}
	}
	if len(s.Properties)+len(s.PatternProperties) > 0 {
		o.Properties, o.PatternProperties = map[string]Outline{}, map[string]Outline{}
	}
	for name, property := range s.Properties {
		o.Properties[name] = inner(property)
	}
	for pattern, property := range s.PatternProperties {
		o.PatternProperties[pattern.String()] = inner(property)
	}
	if s.Ref == nil {
		return o
	}
	target := inner(s.Ref)
	if reflect.DeepEqual(o, Outline{Title: o.Title, Description: o.Description, Default: o.Default}) {
		target.Title, target.Description = cmp.Or(o.Title, target.Title), cmp.Or(o.Description, target.Description)
		target.Default = cmp.Or(o.Default, target.Default)
		return target
	}
	o.AllOf = append(o.AllOf, target)
	return o
}

// limits returns the keywords that hold no other schema.
func limits(s *jsonschema.Schema) Outline {
	size := func(n int) *int64 {
		if n < 0 {
			return nil
		}
		return new(int64(n))
	}
	number := func(r *big.Rat) *float64 {
		if r == nil {
			return nil
		}
		value, _ := r.Float64()
		return &value
	}
	o := Outline{
		Title: s.Title, Description: s.Description, Format: s.Format, Required: s.Required, UniqueItems: s.UniqueItems,
		MinLength: size(s.MinLength), MaxLength: size(s.MaxLength), MinItems: size(s.MinItems), MaxItems: size(s.MaxItems),
		MinProperties: size(s.MinProperties), MaxProperties: size(s.MaxProperties), MultipleOf: number(s.MultipleOf),
		Minimum: number(cmp.Or(s.ExclusiveMinimum, s.Minimum)), ExclusiveMinimum: s.ExclusiveMinimum != nil,
		Maximum: number(cmp.Or(s.ExclusiveMaximum, s.Maximum)), ExclusiveMaximum: s.ExclusiveMaximum != nil,
	}
	if s.Pattern != nil {
		o.Pattern = s.Pattern.String()
	}
	if s.Default != nil {
		o.Default = rawJSON(s.Default)
	}
	for _, value := range slices.Concat(s.Enum, s.Constant) {
		o.Enum = append(o.Enum, *rawJSON(value))
	}
	return o
}
