package explain

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"math"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
	"github.com/argocdcmp/argocd-cmp/internal/report"
)

// writeJSONSchema writes draft 7 for yaml-language-server. An editor sees the object before nulls are dropped and
// defaults filled in, so the schema itself has to allow for those. CEL rules and list keys have no place in it.
func (s Subject) writeJSONSchema(w io.Writer) error {
	schema := editorSchema(s.outline)
	schema["$schema"], schema["title"] = "http://json-schema.org/draft-07/schema#", s.name()
	if fields, _ := schema["properties"].(map[string]any); s.path == "" && s.gvk.Version != "" && fields != nil {
		fields["kind"] = map[string]any{"type": "string", "enum": []string{s.gvk.Kind}}
		// A spec schema alone does not give the group.
		if s.gvk.Group != "" || slices.Contains(s.labels, catalog.KubernetesLabel) {
			fields["apiVersion"] = map[string]any{"type": "string", "enum": []string{apiVersion(s.gvk)}}
		}
	}
	return report.Encode(w, schema)
}

func editorSchema(o catalog.Outline) map[string]any {
	schema := editorLimits(o)
	if len(o.Properties) > 0 {
		fields := map[string]any{}
		for name, field := range o.Properties {
			inner := editorSchema(field)
			if !slices.Contains(o.Required, name) || field.Default != nil {
				inner = orNull(inner)
			}
			fields[name] = inner
		}
		schema["properties"] = fields
	}
	hasDefault := func(name string) bool { return o.Properties[name].Default != nil }
	required := slices.DeleteFunc(slices.Clone(o.Required), hasDefault)
	if len(required) > 0 {
		schema["required"] = required
	}
	if len(o.PatternProperties) > 0 {
		patterns := map[string]any{}
		for pattern, field := range o.PatternProperties {
			patterns[pattern] = orNull(editorSchema(field))
		}
		schema["patternProperties"] = patterns
	}
	if values := catalog.ValuesOf(o); values != nil {
		schema["additionalProperties"] = orNull(editorSchema(*values))
	} else if o.AdditionalProperties != nil && !o.AdditionalProperties.Allows {
		schema["additionalProperties"] = false
	}
	if items := catalog.ItemsOf(o); items != nil {
		schema["items"] = editorSchema(*items)
	}
	for keyword, parts := range map[string][]catalog.Outline{"allOf": o.AllOf, "anyOf": o.AnyOf, "oneOf": o.OneOf} {
		var schemas []any
		for _, part := range parts {
			schemas = append(schemas, editorSchema(part))
		}
		if schemas != nil {
			schema[keyword] = schemas
		}
	}
	if o.Not != nil {
		schema["not"] = editorSchema(*o.Not)
	} else if o.MinProperties != nil && *o.MinProperties > 0 {
		// A map of nothing but nulls ends up empty.
		schema["not"] = map[string]any{"type": "object", "additionalProperties": map[string]any{"type": "null"}}
	}
	if o.Nullable {
		return orNull(schema)
	}
	return schema
}

// editorLimits returns the keywords that hold no other schema.
func editorLimits(o catalog.Outline) map[string]any {
	plain := catalog.Outline{
		Title: o.Title, Description: o.Description, Type: o.Type, Default: o.Default, Enum: o.Enum, Pattern: o.Pattern,
		Minimum: o.Minimum, Maximum: o.Maximum, MultipleOf: o.MultipleOf, MinLength: o.MinLength, MaxLength: o.MaxLength,
		MinItems: o.MinItems, MaxItems: o.MaxItems, MinProperties: o.MinProperties, MaxProperties: o.MaxProperties,
		UniqueItems: o.UniqueItems || o.XListType != nil && *o.XListType != "atomic",
	}
	switch o.Format {
	case "int32":
		plain.Minimum = cmp.Or(o.Minimum, new(float64(math.MinInt32)))
		plain.Maximum = cmp.Or(o.Maximum, new(float64(math.MaxInt32)))
	case "uuid":
		// The API server lets the hyphens be left out.
		if o.Pattern == "" {
			plain.Pattern = "^[0-9a-fA-F]{8}(-?[0-9a-fA-F]{4}){3}-?[0-9a-fA-F]{12}$"
		}
	case "ipv4", "ipv6", "hostname", "email", "date", "date-time":
		plain.Format = o.Format
	}
	schema := map[string]any{}
	text, _ := json.Marshal(plain) // its raw parts came from JSON
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&schema)
	if o.ExclusiveMinimum && o.Minimum != nil {
		schema["exclusiveMinimum"] = *o.Minimum
	}
	if o.ExclusiveMaximum && o.Maximum != nil {
		schema["exclusiveMaximum"] = *o.Maximum
	}
	if o.XIntOrString {
		schema["type"] = []any{"integer", "string"}
	}
	return schema
}

// orNull makes a schema take null, as the API server does for a field that may be left out.
func orNull(schema map[string]any) map[string]any {
	if schema["allOf"] != nil || schema["anyOf"] != nil || schema["oneOf"] != nil || schema["not"] != nil {
		return map[string]any{"anyOf": []any{schema, map[string]any{"type": "null"}}}
	}
	switch types := schema["type"].(type) {
	case string:
		schema["type"] = slices.Compact([]any{types, "null"})
	case []any:
		schema["type"] = slices.Compact(append(types, "null"))
	}
	if enum, limited := schema["enum"].([]any); limited && !slices.Contains(enum, nil) {
		schema["enum"] = append(enum, nil)
	}
	return schema
}
