package validate

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
	"github.com/argocdcmp/argocd-cmp/internal/sys/suggest"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// fault is a finding that has yet to be placed in a file.
type fault struct {
	code          finding.Code
	path          manifest.Path
	message, hint string
	schema        string
	// warning is set for a fault that every command shows as a warning. The others are weighed by their refusal.
	warning bool
	refusal finding.Refusal
	// meant is the field that a misspelt one was meant to be.
	meant manifest.Path
	// other is a second object, whose position ends the message.
	other manifest.Origin
}

// isError is for a fault that has been weighed.
func isError(f fault) bool { return !f.warning }

// spoils tells whether a fault that has not been weighed leaves an object too broken for its owner's rules.
func spoils(f fault) bool { return !f.warning && f.refusal <= finding.AsNew }

func fromOwner(found ...finding.Finding) []fault {
	var faults []fault
	for _, f := range found {
		faults = append(faults, fault{code: f.Code, path: f.Path, message: f.Message, hint: f.Hint, refusal: f.Refusal})
	}
	return faults
}

func judgedBy(schema string, faults []fault) []fault {
	for i := range faults {
		faults[i].schema = schema
	}
	return faults
}

func unknownField(path manifest.Path) fault {
	return fault{code: finding.UnknownField, path: path, message: "unknown field"}
}

func missingField(path manifest.Path) fault {
	return fault{code: finding.MissingField, path: path, message: "required field is missing"}
}

func invalidValue(path manifest.Path, message string) fault {
	return fault{code: finding.InvalidValue, path: path, message: message}
}

// tooFew and tooMany word a limit on the size of a string, list or map.
func tooFew(path manifest.Path, limit int, value any) fault {
	if limit == 1 {
		return invalidValue(path, mustNotBeEmpty)
	}
	return invalidValue(path, "must have at least "+size(limit, value))
}

func tooMany(path manifest.Path, limit int, value any) fault {
	f := invalidValue(path, "must have at most "+size(limit, value))
	if fields, isMap := value.(map[string]any); isMap && limit == 1 && len(fields) <= 4 {
		f.hint = "keep one of " + strings.Join(sortedKeys(fields), ", ")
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
func wrongType(path manifest.Path, wanted []string, value any) fault {
	words := make([]string, len(wanted))
	for i, name := range wanted {
		words[i] = typeWord(name)
	}
	found := catalog.TypeOf(value)
	message := "expected " + strings.Join(words, " or ") + ", found " + typeWord(found)
	f := fault{code: finding.WrongType, path: path, message: message}
	text, _ := value.(string)
	_, notNumber := strconv.ParseFloat(text, 64)
	switch wants := func(name string) bool { return slices.Contains(wanted, name) }; {
	case wants("string") && found == "boolean":
		f.hint = quoteBoolean
	case wants("string") && (found == "integer" || found == "number"):
		f.hint = "quote it"
	case wants("boolean") && (text == "true" || text == "false"),
		(wants("integer") || wants("number")) && notNumber == nil:
		f.hint = "remove the quotes"
	}
	return f
}

func typeWord(name string) string {
	switch name {
	case "object":
		return "a map"
	case "array":
		return "a list"
	case "integer":
		return "an integer"
	case "null":
		return name
	}
	return "a " + name
}

func unsupportedValue(path manifest.Path, allowed []any, value any) fault {
	var names, texts []string
	for _, one := range allowed {
		names = append(names, literal(one))
		if text, isText := one.(string); isText {
			texts = append(texts, text)
		}
	}
	f := fault{code: finding.UnsupportedValue, path: path, message: "must be one of " + strings.Join(names, ", ")}
	if len(names) == 1 {
		f.message = "must be " + names[0]
	}
	switch value := value.(type) {
	case string:
		if nearest := suggest.Nearest(value, texts); nearest != "" {
			f.hint = "did you mean " + strconv.Quote(nearest) + "?"
		}
	case bool:
		if len(texts) > 0 {
			f.hint = quoteBoolean
		}
	}
	return f
}

// distinct leaves one fault for each mistake. Both layers may see the same one, a value of the wrong type breaks
// other constraints too, and a misspelt field leaves the right one missing.
func distinct(faults []fault) []fault {
	if len(faults) < 2 {
		return faults
	}
	mistyped, meant, pruned := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, f := range faults {
		// A warning must not stand in for an error.
		if f.warning {
			continue
		}
		mistyped[f.path.String()] = mistyped[f.path.String()] || f.code == finding.WrongType
		if f.code == finding.UnknownField {
			pruned[f.path[:len(f.path)-1].String()] = true
		}
		if f.meant != nil {
			meant[f.meant.String()] = true
		}
	}
	type identity struct {
		path, message string
		code          finding.Code
		warning       bool
	}
	seen := map[identity]bool{}
	return slices.DeleteFunc(faults, func(f fault) bool {
		id := identity{f.path.String(), f.message, f.code, f.warning}
		if f.code == finding.WrongType {
			id.message = ""
		}
		follows := mistyped[id.path] && f.code != finding.WrongType && f.code != finding.RepeatedKey ||
			meant[id.path] && f.code == finding.MissingField || pruned[id.path] && f.message == mustNotBeEmpty
		repeats := seen[id]
		seen[id] = true
		return follows || repeats
	})
}

func sortedKeys[V any](fields map[string]V) []string { return slices.Sorted(maps.Keys(fields)) }
