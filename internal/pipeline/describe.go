package pipeline

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Describe tells which pipeline, values and schemas were used. It names values and never gives them.
func (o Outcome) Describe(app App) string {
	var text strings.Builder
	line := func(label string, items ...string) {
		if items = slices.DeleteFunc(items, func(item string) bool { return item == "" }); len(items) > 0 {
			fmt.Fprintf(&text, "%s: %s\n", label, strings.Join(items, ", "))
		}
	}
	given := func(name string, isGiven bool) []string {
		if isGiven {
			return []string{name}
		}
		return nil
	}
	for i, rendered := range o.Renders {
		source := app.Sources[i]
		chosen := source.Settings
		stages := rendered.Pipeline.String()
		if source.Native != nil {
			stages = fmt.Sprintf("Argo CD's own %s mode", source.Native.Tool)
		}
		line("pipeline", stages, "app "+source.Facts.Name, "namespace "+source.Facts.Namespace)
		line("ytt values", slices.Concat(chosen.YttValuesFiles, given("ytt-values", chosen.YttValues != ""))...)
		line("plugin.env", slices.Sorted(maps.Keys(source.Env))...)
		line("helm values", slices.Concat(rendered.ValuesFiles, given("helm-values", chosen.HelmValues != ""))...)
		line("helm parameters", slices.Concat(slices.Sorted(maps.Keys(chosen.HelmParameters)),
			slices.Sorted(maps.Keys(chosen.HelmStringParameters)))...)
	}
	for _, schema := range slices.Compact(slices.Sorted(slices.Values(o.Schemas))) {
		line("schema", schema)
	}
	return text.String()
}
