package helm

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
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
			return fmt.Errorf("%s: cannot set %s; check its dots and brackets, and that each parent is a map or list", setting, key)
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

// Supplied describes a release's values. What a chart's own values.yaml gives to its dependencies counts as
// supplied, since that is how an umbrella chart configures them. Call it before Render.
func (c *Chart) Supplied(reader string, user Values) (values.Set, error) {
	var own Values
	if err := own.AddFile(c.own); err != nil {
		return values.Set{}, err
	}
	defaults, given := values.Merge(map[string]any{}, c.root.Values), map[string]any{}
	for key, sub := range subcharts(c.root) {
		if value, found := defaults[key]; found {
			given[key] = value
		}
		defaults[key] = defaultsOf(sub)
	}
	return values.Set{
		Reader: reader, Defaults: defaults, Supplied: values.Changed(values.Merge(given, asHelmReads(user.merged).(map[string]any)), defaults),
		Origin: slices.Concat(own.layers, user.layers), Words: words(c.root),
	}, nil
}

// subcharts returns a chart's dependencies by the keys that hold their values.
func subcharts(of *chart.Chart) map[string]*chart.Chart {
	byKey := map[string]*chart.Chart{}
	for _, sub := range of.Dependencies() {
		declared := false
		for _, dependency := range of.Metadata.Dependencies {
			if dependency.Name == sub.Name() && dependency.Alias != "" {
				byKey[dependency.Alias], declared = sub, true
			} else if dependency.Name == sub.Name() {
				byKey[sub.Name()], declared = sub, true
			}
		}
		if !declared {
			byKey[sub.Name()] = sub
		}
	}
	return byKey
}

func defaultsOf(of *chart.Chart) map[string]any {
	defaults := map[string]any{}
	for key, sub := range subcharts(of) {
		defaults[key] = defaultsOf(sub)
	}
	return values.Merge(defaults, of.Values)
}

// words lists the field names that templates use. A key that a chart reads need not have a default.
func words(of *chart.Chart) []string {
	field := regexp.MustCompile(`\.([a-z]\w*)`)
	var found []string
	for _, template := range of.Templates {
		for _, action := range strings.Split(string(template.Data), "{{")[1:] {
			action, _, _ = strings.Cut(action, "}}")
			for _, match := range field.FindAllStringSubmatch(action, -1) {
				found = append(found, match[1])
			}
		}
	}
	for _, sub := range of.Dependencies() {
		found = append(found, words(sub)...)
	}
	slices.Sort(found)
	return slices.Compact(found)
}
