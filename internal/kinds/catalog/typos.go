package catalog

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/suggest"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// The keywords of JSON Schema, by what they hold.
const (
	holdSchemas = "additionalItems additionalProperties allOf anyOf contains else if items not oneOf prefixItems " +
		"propertyNames then unevaluatedItems unevaluatedProperties contentSchema"
	holdNamedSchemas = "$defs definitions dependencies dependentSchemas patternProperties properties"
	holdValues       = "$anchor $comment $id $ref $schema const default dependentRequired deprecated description enum " +
		"example examples exclusiveMaximum exclusiveMinimum format id maxContains maxItems maxLength maxProperties maximum " +
		"minContains minItems minLength minProperties minimum multipleOf nullable pattern readOnly required title type " +
		"uniqueItems writeOnly"
)

// misspeltKeywords finds the keys that are nearly keywords. JSON Schema ignores what it does not know.
func misspeltKeywords(file string, text []byte) []finding.Finding {
	docs, _ := manifest.Decode(file, text) // the text has been compiled
	keywords := strings.Fields(holdSchemas + " " + holdNamedSchemas + " " + holdValues)
	var typos []finding.Finding
	var visit func(schema any, at manifest.Path)
	visit = func(schema any, at manifest.Path) {
		items, _ := schema.([]any)
		for i, item := range items {
			visit(item, at.Index(i))
		}
		fields, _ := schema.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			switch {
			case slices.Contains(strings.Fields(holdSchemas), key):
				visit(fields[key], at.Key(key))
			case slices.Contains(strings.Fields(holdNamedSchemas), key):
				named, _ := fields[key].(map[string]any)
				for _, name := range slices.Sorted(maps.Keys(named)) {
					visit(named[name], at.Key(key).Key(name))
				}
			case !slices.Contains(keywords, key) && !strings.HasPrefix(key, "x-"):
				if meant := suggest.Nearest(key, keywords); meant != "" {
					place := docs[0].Origin.Locate(at.Key(key))
					typos = append(typos, finding.Finding{
						Severity: finding.Warning, Code: finding.SchemaDrift, File: place.File, Line: place.Line,
						Message: key + " is no keyword of JSON Schema, so it checks nothing",
						Hint:    "did you mean " + meant + "?",
					})
				}
			}
		}
	}
	if len(docs) > 0 {
		visit(docs[0].Value, nil)
	}
	return typos
}

// Misnamed returns the files in a schema/openstack-sync that are named after a kind, but not as a spec schema is.
func (c *Catalog) Misnamed(kind, syncDir string) []finding.Finding {
	if syncDir == "" {
		return nil
	}
	var typos []finding.Finding
	// The directory has been indexed, so it can be read.
	_ = walk(c.files, syncDir, nil, func(name string) error {
		words, _, _ := strings.Cut(path.Base(name), ".")
		words = strings.TrimRight(strings.TrimSuffix(strings.ReplaceAll(words, "_", "-"), "schema"), "-")
		isData := slices.Contains([]string{".json", ".yaml", ".yml"}, strings.ToLower(path.Ext(name)))
		if isData && !IsSpecOf(name, kind) && fold(words) == fold(kind) {
			typos = append(typos, finding.Finding{
				Severity: finding.Warning, Code: finding.UnusedFile, File: c.files.Display(name),
				Message: "is not read, though it is named after " + kind,
				Hint:    "a spec schema is JSON, and its name would be " + words + specSuffix,
			})
		}
		return nil
	})
	return typos
}
