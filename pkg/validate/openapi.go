package validate

import (
	"errors"
	"strconv"
	"strings"

	openapi "k8s.io/kube-openapi/pkg/validation/errors"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// openAPIFault rewords an error of the API server's schema validator, whose own words may quote the value.
func openAPIFault(err error, data map[string]any) finding.Finding {
	invalid, ok := errors.AsType[*openapi.Validation](err)
	if !ok {
		return compositeFault(err.Error(), data)
	}
	path := resolve(data, invalid.Name)
	value, _ := path.Get(data)
	_, reason, _ := strings.Cut(invalid.Error(), invalid.Name+" in body ")
	limit, _ := invalid.Valid.(int64)
	switch invalid.Code() {
	case openapi.RequiredFailCode:
		return missingField(path)
	case openapi.EnumFailCode:
		return unsupportedValue(path, invalid.Values, value)
	case openapi.InvalidTypeCode:
		wanted := strings.TrimPrefix(reason, "must be of type ")
		wanted, _, _ = strings.Cut(wanted, ":")
		wanted, _, _ = strings.Cut(wanted, ", because")
		return typeOrFormatFault(path, wanted, value)
	case openapi.UnallowedPropertyCode:
		key, _ := invalid.Value.(string)
		return unknownField(path.Key(key))
	case openapi.PatternFailCode:
		return invalidValue(path, "must match "+strings.TrimSuffix(strings.TrimPrefix(reason, "should match '"), "'"))
	case openapi.TooShortFailCode, openapi.MinItemsFailCode, openapi.TooFewPropertiesCode:
		return tooFew(path, int(limit), value)
	case openapi.TooLongFailCode, openapi.MaxItemsFailCode, openapi.TooManyPropertiesCode:
		return tooMany(path, int(limit), value)
	}
	return invalidValue(path, strings.NewReplacer(
		"less than or equal to", "at most", "greater than or equal to", "at least",
		"shouldn't", "must not", "should", "must").Replace(reason))
}

// typeOrFormatFault tells apart what the validator reports as one: wanted is a list of types, or a format.
func typeOrFormatFault(path manifest.Path, wanted string, value any) finding.Finding {
	types := strings.Split(wanted, ",")
	switch types[0] {
	case "object", "array", "string", "boolean", "integer", "number":
		return wrongType(path, types, value)
	case "int32", "int64":
		return wrongType(path, []string{"integer"}, value)
	case "float", "double":
		return wrongType(path, []string{"number"}, value)
	}
	if _, isText := value.(string); !isText {
		return wrongType(path, []string{"string"}, value)
	}
	return invalidValue(path, "must have the format "+wanted)
}

// compositeFault reads the errors that give their path only in their text.
func compositeFault(text string, data map[string]any) finding.Finding {
	if quoted, err := strconv.QuotedPrefix(text); err == nil {
		name, _ := strconv.Unquote(quoted)
		reason := text[len(quoted)+1:]
		switch {
		case strings.Contains(reason, "(not)"):
			reason = matchesForbidden
		case strings.Contains(reason, "valid alternatives"):
			reason = matchesSeveral
		case strings.Contains(reason, "(oneOf)"), strings.Contains(reason, "(anyOf)"):
			reason = matchesNone
		case strings.Contains(reason, "(allOf)"):
			reason = "must meet all of the schema's constraints"
		}
		return invalidValue(resolve(data, name), reason)
	}
	if reason, name, found := strings.Cut(strings.TrimPrefix(text, "Checked value "), " in "); found {
		plain := strings.NewReplacer("be of type integer with format int32", "fit in 32 bits", " (default format)", "")
		return invalidValue(resolve(data, name), plain.Replace(reason))
	}
	return invalidValue(nil, text)
}

const (
	matchesNone      = "matches none of the forms that the schema allows"
	matchesSeveral   = "matches more than one of the forms that the schema allows, and must match exactly one"
	matchesForbidden = "matches a form that the schema forbids"
)
