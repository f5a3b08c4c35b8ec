package helm

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Values are a user's values, of which later ones win. The zero value is empty.
type Values struct {
	Version Version
	merged  map[string]any
	layers  values.Layers
}

// AddFile adds the documents of a values file that Helm reads.
func (v *Values) AddFile(file input.File) error {
	if file.WasUTF16 && v.Version.program().needsUTF8 {
		return input.RefuseUTF16(file.Name)
	}
	docs, err := file.Documents()
	if err != nil {
		return err
	}
	if v.Version.program().readsOneDocument {
		docs = docs[:min(len(docs), 1)]
	}
	for _, doc := range docs {
		fields, ok := doc.Value.(map[string]any)
		if !ok {
			return input.Errorf(doc.Origin.Locate(nil), "Helm's values must be a map")
		}
		v.Add(fields, doc.Origin)
	}
	return nil
}

// Add adds decoded values.
func (v *Values) Add(fields map[string]any, origin manifest.Origin) {
	v.merged = values.Merge(v.merged, asHelmReads(fields).(map[string]any))
	v.layers = append(v.layers, manifest.Document{Value: fields, Origin: origin})
}

// Merged returns the values. The caller must not change them.
func (v *Values) Merged() map[string]any { return v.merged }

// asHelmReads copies a value with its numbers as floats, which templates print and compare differently.
func asHelmReads(value any) any {
	switch value := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, inner := range value {
			fields[key] = asHelmReads(inner)
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, inner := range value {
			items[i] = asHelmReads(inner)
		}
		return items
	case int64:
		return float64(value)
	case int:
		return float64(value)
	}
	return value
}

// AddParameters adds what Argo CD would pass as --set or --set-string. setting names them in messages.
func (v *Values) AddParameters(setting string, parameters map[string]string, parse Parser) error {
	for _, key := range slices.Sorted(maps.Keys(parameters)) {
		if err := v.set(key, escapeCommas(parameters[key]), setting, parse); err != nil {
			return fmt.Errorf("%s: %w", setting, err)
		}
	}
	return nil
}

// AddText sets one value to a file's text, as --set-file does.
func (v *Values) AddText(key string, file input.File) error {
	read := strvals.RunesValueReader(func([]rune) (any, error) { return string(file.Text), nil })
	parse := func(line string, into map[string]any) error { return strvals.ParseIntoFile(line, into, read) }
	return v.set(key, "file", file.Name, parse)
}

// Parser is one of those in Helm's package strvals.
type Parser func(line string, into map[string]any) error

func (v *Values) set(key, value, from string, parse Parser) error {
	if v.merged == nil {
		v.merged = map[string]any{}
	}
	line, alone := key+"="+value, map[string]any{}
	// The parser's own message quotes the value.
	if parse(line, alone) != nil || parse(line, v.merged) != nil {
		return fmt.Errorf("cannot set %s; check its dots and brackets, and that each parent is a map or list", key)
	}
	v.layers = append(v.layers, manifest.Document{Value: alone, Origin: manifest.Position{File: from}})
	return nil
}

// escapeCommas keeps a value whole, unless it is a list in braces.
func escapeCommas(value string) string {
	if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
		return value
	}
	return strings.ReplaceAll(strings.ReplaceAll(value, `\,`, ","), ",", `\,`)
}
