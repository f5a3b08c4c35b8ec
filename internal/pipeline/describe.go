package pipeline

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/pkg/render"
)

// describe tells which pipeline and values a source was rendered with. It names values and never gives them.
func describe(source render.Source, rendered render.Result) string {
	var text strings.Builder
	line := func(label string, items ...string) {
		if len(items) > 0 {
			fmt.Fprintf(&text, "%s: %s\n", label, strings.Join(items, ", "))
		}
	}
	withInline := func(files []string, name, inline string) []string {
		if inline == "" {
			return files
		}
		return append(slices.Clip(files), name)
	}
	stages := rendered.Pipeline.String()
	if source.Native.Tool != "" {
		stages = fmt.Sprintf("Argo CD's own %s mode", source.Native.Tool)
	}
	line("pipeline", stages, "app "+source.Facts.Name, "namespace "+source.Facts.Namespace)
	line("ytt values", withInline(source.YttValuesFiles, "ytt-values", source.YttValues)...)
	line("plugin.env", slices.Sorted(maps.Keys(source.Env))...)
	line("helm values", withInline(rendered.ValuesFiles, "helm-values", source.HelmValues)...)
	line("helm parameters", slices.Concat(slices.Sorted(maps.Keys(source.HelmParameters)),
		slices.Sorted(maps.Keys(source.HelmStringParameters)))...)
	return text.String()
}

// Describe tells which pipelines, values and schemas were used.
func (d Draft) Describe() string {
	text := d.Details
	for _, schema := range union(d.Schemas) {
		text += "schema: " + schema + "\n"
	}
	return text
}
