package validate

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
	"github.com/argocdcmp/argocd-cmp/internal/sys/suggest"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func isError(f finding.Finding) bool { return f.Severity == finding.Error }

// spoils tells whether a finding without a severity leaves an object too broken for its owner's rules.
func spoils(f finding.Finding) bool {
	return f.Severity == "" && (f.Refusal <= finding.AsNew || f.Code == finding.MissingField)
}

// warningIf otherwise leaves the severity to the finding's Refusal.
func warningIf(condition bool) finding.Severity {
	if condition {
		return finding.Warning
	}
	return ""
}

func withSchema(schema string, faults []finding.Finding) []finding.Finding {
	for i := range faults {
		faults[i].Schema = schema
	}
	return faults
}

func unknownField(path manifest.Path) finding.Finding {
	return finding.Finding{Code: finding.UnknownField, Path: path, Message: "unknown field"}
}

func missingField(path manifest.Path) finding.Finding {
	return finding.Finding{Code: finding.MissingField, Path: path, Message: "required field is missing"}
}

func invalidValue(path manifest.Path, message string) finding.Finding {
	return finding.Finding{Code: finding.InvalidValue, Path: path, Message: message}
}

// tooFew and tooMany word a limit on the size of a string, list or map.
func tooFew(path manifest.Path, limit int, value any) finding.Finding {
	if limit == 1 {
		return invalidValue(path, mustNotBeEmpty)
	}
	return invalidValue(path, "must have at least "+size(limit, value))
}

func tooMany(path manifest.Path, limit int, value any) finding.Finding {
	f := invalidValue(path, "must have at most "+size(limit, value))
	if fields, isMap := value.(map[string]any); isMap && limit == 1 && len(fields) <= 4 {
		f.Hint = "keep one of " + strings.Join(sortedKeys(fields), ", ")
	}
	return f
}

func size(n int, of any) string {
	unit := map[string]string{"object": "field", "array": "item", "string": "character"}[catalog.TypeOf(of)]
	if n != 1 {
		unit += "s"
	}
	return strconv.Itoa(n) + " " + unit
}

const mustNotBeEmpty = "must not be empty"

const quoteBoolean = "quote it: YAML reads a bare on, off, yes, no, true or false as a boolean"

// wrongType takes the names that JSON Schema has for types.
func wrongType(path manifest.Path, wanted []string, value any) finding.Finding {
	words := make([]string, len(wanted))
	for i, name := range wanted {
		words[i] = typeWord(name)
	}
	found := catalog.TypeOf(value)
	message := "expected " + strings.Join(words, " or ") + ", found " + typeWord(found)
	f := finding.Finding{Code: finding.WrongType, Path: path, Message: message}
	text, _ := value.(string)
	_, notNumber := strconv.ParseFloat(text, 64)
	switch wants := func(name string) bool { return slices.Contains(wanted, name) }; {
	case wants("string") && found == "boolean":
		f.Hint = quoteBoolean
	case wants("string") && (found == "integer" || found == "number"):
		f.Hint = "quote it"
	case wants("boolean") && (text == "true" || text == "false"),
		(wants("integer") || wants("number")) && notNumber == nil:
		f.Hint = "remove the quotes"
	}
	return f
}

func typeWord(name string) string {
	irregular := map[string]string{"object": "a map", "array": "a list", "integer": "an integer", "null": "null"}
	return cmp.Or(irregular[name], "a "+name)
}

func unsupportedValue(path manifest.Path, allowed []any, value any) finding.Finding {
	var names, texts []string
	for _, one := range allowed {
		names = append(names, literal(one))
		if text, isText := one.(string); isText {
			texts = append(texts, text)
		}
	}
	f := finding.Finding{
		Code: finding.UnsupportedValue, Path: path, Message: "must be one of " + strings.Join(names, ", "),
	}
	if len(names) == 1 {
		f.Message = "must be " + names[0]
	}
	switch value := value.(type) {
	case string:
		if nearest := suggest.Nearest(value, texts); nearest != "" {
			f.Hint = "did you mean " + strconv.Quote(nearest) + "?"
		}
	case bool:
		if len(texts) > 0 {
			f.Hint = quoteBoolean
		}
	}
	return f
}

// literal writes a value from a schema.
func literal(value any) string {
	if text, isText := value.(string); isText {
		return strconv.Quote(text)
	}
	text, _ := json.Marshal(value) // it was decoded from JSON
	return string(text)
}

// distinct leaves one fault for each mistake. Both layers may see the same one, a value of the wrong type breaks
// other constraints too, and a misspelt field leaves the right one missing.
func (s *subject) distinct(faults []finding.Finding) []finding.Finding {
	if len(faults) < 2 {
		return faults
	}
	mistyped, meant, pruned := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, f := range faults {
		// A warning must not stand in for an error.
		if !isError(f) {
			continue
		}
		mistyped[f.Path.String()] = mistyped[f.Path.String()] || f.Code == finding.WrongType
		if f.Code == finding.UnknownField {
			pruned[f.Path[:len(f.Path)-1].String()] = true
		}
		for _, path := range s.meant[f.Path.String()] {
			meant[path.String()] = true
		}
	}
	type identity struct {
		path, message string
		code          finding.Code
		severity      finding.Severity
	}
	seen := map[identity]bool{}
	return slices.DeleteFunc(faults, func(f finding.Finding) bool {
		id := identity{f.Path.String(), f.Message, f.Code, f.Severity}
		if f.Code == finding.WrongType {
			id.message = ""
		}
		follows := mistyped[id.path] && f.Code != finding.WrongType && f.Code != finding.RepeatedKey ||
			meant[id.path] && f.Code == finding.MissingField || pruned[id.path] && f.Message == mustNotBeEmpty
		repeats := seen[id]
		seen[id] = true
		return follows || repeats
	})
}

func sortedKeys[V any](fields map[string]V) []string { return slices.Sorted(maps.Keys(fields)) }
