package catalog

import (
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/argocdcmp/argocd-cmp/internal/sys/suggest"
)

// Items returns the schema of every item of a list, or nil.
func Items(s *jsonschema.Schema) *jsonschema.Schema {
	if items, ok := s.Items.(*jsonschema.Schema); ok {
		return items
	}
	if len(s.PrefixItems) > 0 {
		return nil
	}
	return s.Items2020
}

// Values returns the schema of the fields that s does not name, or nil.
func Values(s *jsonschema.Schema) *jsonschema.Schema {
	values, _ := s.AdditionalProperties.(*jsonschema.Schema)
	return values
}

// Field returns the schema that s itself has for a key, or nil.
func Field(s *jsonschema.Schema, key string) *jsonschema.Schema {
	if property := s.Properties[key]; property != nil {
		return property
	}
	for pattern, property := range s.PatternProperties {
		if pattern.MatchString(key) {
			return property
		}
	}
	return Values(s)
}

type schemas = []*jsonschema.Schema

// gather appends s and whatever it refers to or combines, with those of its alternatives that choose returns.
func gather(parts schemas, s *jsonschema.Schema, choose func(alternatives schemas) schemas) schemas {
	if s == nil || slices.Contains(parts, s) {
		return parts
	}
	parts = gather(append(parts, s), s.Ref, choose)
	for _, inner := range slices.Concat(s.AllOf, choose(s.OneOf), choose(s.AnyOf)) {
		parts = gather(parts, inner, choose)
	}
	return parts
}

// everyPart returns s and all its parts, alternatives included.
func everyPart(s *jsonschema.Schema) schemas {
	return gather(nil, s, func(all schemas) schemas { return all })
}

// conjunction returns s and the schemas that a value must match with it.
func conjunction(s *jsonschema.Schema) schemas {
	return gather(nil, s, func(schemas) schemas { return nil })
}

// Parts returns s and its parts, with only the alternatives that value was meant to match.
func Parts(s *jsonschema.Schema, value any) []*jsonschema.Schema {
	return gather(nil, s, func(all schemas) schemas {
		if len(all) == 0 {
			return nil
		}
		return schemas{all[Meant(all, value)]}
	})
}

// Meant returns the index of the alternative that value comes closest to, going by its type and keys.
func Meant(alternatives []*jsonschema.Schema, value any) int {
	// Looking for misspellings is slow, and needless if one alternative fits.
	fits := func(s *jsonschema.Schema) bool { return misfit(s, value, false) == 0 }
	if i := slices.IndexFunc(alternatives, fits); i >= 0 {
		return i
	}
	misfits := make([]int, len(alternatives))
	for i, alternative := range alternatives {
		misfits[i] = misfit(alternative, value, true)
	}
	return slices.Index(misfits, slices.Min(misfits))
}

func misfit(s *jsonschema.Schema, value any, spelling bool) int {
	const misspelt, missing, unknown, otherConstant, otherType = 1, 2, 4, 100, 1000
	fields, isMap := value.(map[string]any)
	if !isMap {
		return misfitOfScalar(s, value)
	}
	score := 0
	for _, part := range conjunction(s) {
		if len(part.Types) > 0 && !slices.Contains(part.Types, "object") {
			return otherType
		}
		for _, name := range part.Required {
			if fields[name] == nil {
				score += missing
			}
		}
		for key, inner := range fields {
			switch field := Field(part, key); {
			case field != nil:
				if inner != nil && (len(field.Constant) > 0 || len(field.Enum) == 1) && field.Validate(inner) != nil {
					score += otherConstant
				}
			case part.AdditionalProperties != false:
			case !spelling:
				score += unknown
			default:
				switch meant := suggest.Nearest(key, slices.Collect(maps.Keys(part.Properties))); {
				case meant == "":
					score += unknown
				case fields[meant] == nil && slices.Contains(part.Required, meant):
					score += misspelt - missing
				default:
					score += misspelt
				}
			}
		}
	}
	return score
}

func misfitOfScalar(s *jsonschema.Schema, value any) int {
	if s.Validate(value) == nil {
		return 0
	}
	for _, part := range conjunction(s) {
		name := TypeOf(value)
		allowed := slices.Contains(part.Types, name) || name == "integer" && slices.Contains(part.Types, "number")
		if len(part.Types) > 0 && !allowed {
			return 2
		}
	}
	return 1
}

// TypeOf returns JSON Schema's name for the type of a decoded value.
func TypeOf(value any) string {
	switch value.(type) {
	case nil:
		return "null"
	case map[string]any:
		return "object"
	case []any:
		return "array"
	case string:
		return "string"
	case bool:
		return "boolean"
	case int64:
		return "integer"
	default:
		return "number"
	}
}
