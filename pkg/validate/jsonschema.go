package validate

import (
	"errors"
	"math/big"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// jsonFaults judges the value at a path of the object. It changes the value.
func jsonFaults(schema *catalog.JSONSchema, value any, at manifest.Path) []finding.Finding {
	settle(schema.Root, value)
	if form := schema.Form(value); form != nil && form.Validate(value) == nil {
		return nil
	}
	err := schema.Root.Validate(value)
	if err == nil {
		return nil
	}
	invalid, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return []finding.Finding{invalidValue(at, "the schema cannot judge it: its references form a loop")}
	}
	return jsonError{schema, value, at}.faults(invalid)
}

// settle treats nulls and defaults as the API server does: a null that a known field may not hold counts as
// absent, and an absent field gets its default.
//
// filling holds the schemas whose defaults have led to value. They give no more, or a schema that refers to itself
// would give them without end.
func settle(schema *jsonschema.Schema, value any, filling ...*jsonschema.Schema) {
	switch value := value.(type) {
	case []any:
		for _, part := range catalog.Parts(schema, value) {
			for _, item := range value {
				settle(catalog.Items(part), item, filling...)
			}
		}
	case map[string]any:
		for _, part := range catalog.Parts(schema, value) {
			if !slices.Contains(filling, part) {
				settleFields(part, value, filling)
			}
		}
	}
}

func settleFields(part *jsonschema.Schema, fields map[string]any, filling []*jsonschema.Schema) {
	for key, inner := range fields {
		field := catalog.Field(part, key)
		if inner == nil && field != nil && field.Validate(nil) != nil {
			delete(fields, key)
		}
		settle(field, inner, filling...)
	}
	for name, property := range part.Properties {
		if _, given := fields[name]; given {
			continue
		}
		if fallback := defaultOf(property); fallback != nil {
			fields[name] = runtime.DeepCopyJSONValue(fallback)
			settle(property, fields[name], append(slices.Clip(filling), part)...)
		}
	}
}

// defaultOf passes over a default that its own schema refuses: editors' schemas use those as placeholders.
func defaultOf(property *jsonschema.Schema) any {
	for s, hops := property, 0; s != nil && hops < 8; s, hops = s.Ref, hops+1 {
		if s.Default != nil && property.Validate(s.Default) == nil {
			return s.Default
		}
	}
	return nil
}

// jsonError rewords the library's errors, which quote values and list every alternative.
type jsonError struct {
	schema *catalog.JSONSchema
	value  any
	at     manifest.Path
}

func (j jsonError) faults(err *jsonschema.ValidationError) []finding.Finding {
	inner := pointer(j.value, err.InstanceLocation)
	value, _ := inner.Get(j.value)
	path := slices.Concat(j.at, inner)
	if whole := j.schema.At(err.AbsoluteKeywordLocation); whole != nil && len(err.Causes) == 0 && whole.Always != nil {
		if len(inner) > 0 && !inner[len(inner)-1].IsIndex {
			return []finding.Finding{unknownField(path)}
		}
		return []finding.Finding{invalidValue(path, "is not allowed")}
	}
	cut := strings.LastIndexByte(err.AbsoluteKeywordLocation, '/')
	s, keyword := j.schema.At(err.AbsoluteKeywordLocation[:cut]), err.AbsoluteKeywordLocation[cut+1:]
	switch {
	case s != nil && keyword == "oneOf" && len(err.Causes) == len(s.OneOf):
		return j.closest(s.OneOf, err.Causes, value, path)
	case s != nil && keyword == "anyOf" && len(err.Causes) == len(s.AnyOf):
		return j.closest(s.AnyOf, err.Causes, value, path)
	case len(err.Causes) > 0 && keyword != "minContains":
		var faults []finding.Finding
		for _, cause := range err.Causes {
			faults = append(faults, j.faults(cause)...)
		}
		return faults
	case s != nil:
		if faults := keywordFaults(s, keyword, value, path); len(faults) > 0 {
			return faults
		}
	}
	if keyword == "format" || keyword == "multipleOf" || strings.HasSuffix(keyword, "imum") {
		return []finding.Finding{invalidValue(path, "breaks the schema's "+keyword)}
	}
	return []finding.Finding{invalidValue(path, err.Message)}
}

// closest speaks only of the alternative that the author meant.
func (j jsonError) closest(
	alternatives []*jsonschema.Schema, causes []*jsonschema.ValidationError, value any, path manifest.Path,
) []finding.Finding {
	meant := catalog.Meant(alternatives, value)
	faults := j.faults(causes[meant])
	for i, f := range faults {
		if f.Code != finding.UnknownField || len(f.Path) != len(path)+1 {
			continue
		}
		for _, other := range alternatives {
			hasField := func(s *jsonschema.Schema) bool { return s.Properties[f.Path[len(path)].Key] != nil }
			if slices.ContainsFunc(catalog.Parts(other, value), hasField) {
				faults[i].Hint = "it belongs to " + formName(other, "another form") +
					", which cannot be mixed with " + formName(alternatives[meant], "this one")
			}
		}
	}
	return faults
}

func formName(s *jsonschema.Schema, untitled string) string {
	if s.Title == "" {
		return untitled
	}
	return "the " + s.Title + " form"
}

func keywordFaults(s *jsonschema.Schema, keyword string, value any, path manifest.Path) []finding.Finding {
	var faults []finding.Finding
	fields, _ := value.(map[string]any)
	switch keyword {
	case "type":
		return []finding.Finding{wrongType(path, s.Types, value)}
	case "enum":
		return []finding.Finding{unsupportedValue(path, s.Enum, value)}
	case "const":
		return []finding.Finding{unsupportedValue(path, s.Constant, value)}
	case "minLength", "minItems", "minProperties":
		least := map[string]int{"minLength": s.MinLength, "minItems": s.MinItems, "minProperties": s.MinProperties}
		return []finding.Finding{tooFew(path, least[keyword], value)}
	case "maxLength", "maxItems", "maxProperties":
		most := map[string]int{"maxLength": s.MaxLength, "maxItems": s.MaxItems, "maxProperties": s.MaxProperties}
		return []finding.Finding{tooMany(path, most[keyword], value)}
	case "required":
		for _, name := range s.Required {
			if _, given := fields[name]; !given {
				faults = append(faults, missingField(path.Key(name)))
			}
		}
	case "additionalProperties":
		for _, key := range sortedKeys(fields) {
			if catalog.Field(s, key) == nil {
				faults = append(faults, unknownField(path.Key(key)))
			}
		}
	default:
		if message := limitMessage(s, keyword); message != "" {
			return []finding.Finding{invalidValue(path, message)}
		}
	}
	return faults
}

// limitMessage has the words that openAPIFault has, so that a fault seen by both layers is reported once.
func limitMessage(s *jsonschema.Schema, keyword string) string {
	number := func(r *big.Rat) string {
		value, _ := r.Float64()
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	switch keyword {
	case "pattern":
		return "must match " + s.Pattern.String()
	case "format":
		return "must have the format " + s.Format
	case "minimum":
		return "must be at least " + number(s.Minimum)
	case "maximum":
		return "must be at most " + number(s.Maximum)
	case "exclusiveMinimum":
		return "must be greater than " + number(s.ExclusiveMinimum)
	case "exclusiveMaximum":
		return "must be less than " + number(s.ExclusiveMaximum)
	case "multipleOf":
		return "must be a multiple of " + number(s.MultipleOf)
	case "minContains":
		return "lacks an item that the schema requires"
	case "oneOf":
		return matchesSeveral
	case "not":
		return matchesForbidden
	}
	return ""
}

// pointer reads the library's JSON pointer, whose tokens are also escaped as in a URL.
func pointer(value any, text string) manifest.Path {
	var path manifest.Path
	for _, token := range strings.Split(text, "/")[1:] {
		key, _ := url.PathUnescape(token)
		step := manifest.Step{Key: strings.ReplaceAll(strings.ReplaceAll(key, "~1", "/"), "~0", "~")}
		if _, isList := value.([]any); isList {
			index, _ := strconv.Atoi(token)
			step = manifest.Step{Index: index, IsIndex: true}
		}
		value, _ = manifest.Path{step}.Get(value)
		path = append(path, step)
	}
	return path
}
