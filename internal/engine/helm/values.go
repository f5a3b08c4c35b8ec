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
	merged map[string]any
	layers values.Layers
}

// AddFile adds every document of a values file.
func (v *Values) AddFile(file input.File) error {
	docs, err := file.Documents()
	if err != nil {
		return err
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
	if v.merged == nil {
		v.merged = map[string]any{}
	}
	values.Merge(v.merged, asHelmReads(fields).(map[string]any))
	v.layers = append(v.layers, manifest.Document{Value: fields, Origin: origin})
}

// Merged returns the values. The caller must not change them.
func (v *Values) Merged() map[string]any { return v.merged }

// Origin tells where each value was written.
func (v *Values) Origin() manifest.Origin { return v.layers }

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

// AddParameters adds what Argo CD would pass as --set and --set-string.
func (v *Values) AddParameters(typed, text map[string]string) error {
	if err := v.set("helm-parameters", typed, strvals.ParseInto); err != nil {
		return err
	}
	return v.set("helm-string-parameters", text, strvals.ParseIntoString)
}

func (v *Values) set(setting string, parameters map[string]string, parse func(string, map[string]any) error) error {
	for _, key := range slices.Sorted(maps.Keys(parameters)) {
		if v.merged == nil {
			v.merged = map[string]any{}
		}
		line, alone := key+"="+escapeCommas(parameters[key]), map[string]any{}
		// The parser's own message quotes the value.
		if parse(line, alone) != nil || parse(line, v.merged) != nil {
			return fmt.Errorf("%s: cannot set %s; check its dots and brackets, and that each parent is a map or list",
				setting, key)
		}
		v.layers = append(v.layers, manifest.Document{Value: alone, Origin: manifest.Position{File: setting}})
	}
	return nil
}

// escapeCommas keeps a value whole, unless it is a list in braces.
func escapeCommas(value string) string {
	if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
		return value
	}
	return strings.ReplaceAll(strings.ReplaceAll(value, `\,`, ","), ",", `\,`)
}
