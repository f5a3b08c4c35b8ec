package ytt

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"carvel.dev/ytt/pkg/yamlmeta"

	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// givenLayers returns the data values that come from the app's settings. final gives plugin.env's their types.
func (a *App) givenLayers(final map[string]any) ([]values.Layer, error) {
	var layers []values.Layer
	files, err := a.valuesFiles()
	for i, file := range files {
		source := "ytt-values-files"
		if i == len(files)-1 {
			source = "ytt-values"
		}
		docs, _ := file.Documents() // ytt has parsed these already.
		for _, doc := range docs {
			layers = append(layers, values.Layer{Source: source, Value: doc.Value, Origin: doc.Origin})
		}
	}
	if len(a.Env) > 0 {
		entries := map[string]any{}
		for _, name := range slices.Sorted(maps.Keys(a.Env)) {
			value, _ := envPath(name).Get(final)
			values.Put(entries, envPath(name), values.Copy(value))
		}
		origin := manifest.Position{File: values.PluginEnv}
		layers = append(layers, values.Layer{Source: values.PluginEnv, Value: entries, Origin: origin})
	}
	return layers, err
}

// layersBelow puts the schema and the documents of data values below the given layers.
//
// ytt keeps only the result of merging those documents, so they are read as they are written. What their code makes
// of them is then taken from that result.
func (l *Layer) layersBelow(r *run, given []values.Layer) []values.Layer {
	var (
		schemas  values.Layers
		declared []values.Layer
	)
	for _, m := range l.members {
		if !m.givesValues() {
			continue
		}
		docs, err := parse(m.path, m.text())
		if err != nil {
			continue
		}
		for _, doc := range docs.Items {
			at := origin{run: r, doc: doc, file: m.display()}
			switch {
			case isAnnotated(doc, "@library/ref"):
			case isAnnotated(doc, "@data/values-schema"):
				schemas = append(schemas, manifest.Document{Value: plainOf(doc), Origin: at})
			case isAnnotated(doc, "@data/values"):
				declared = append(declared, values.Layer{Source: values.DataValues, Value: plainOf(doc), Origin: at})
			}
		}
	}
	var layers []values.Layer
	if defaults := r.schema.DefaultDataValues(); defaults != nil {
		layers = append(layers, values.Layer{Source: values.SchemaDefault, Value: plainOf(defaults), Origin: schemas})
	}
	layers = append(layers, declared...)
	return slices.Concat(layers, computed(r, layers, given), given)
}

func isAnnotated(doc *yamlmeta.Document, annotation string) bool {
	return slices.ContainsFunc(doc.Comments, func(c *yamlmeta.Comment) bool {
		return strings.HasPrefix(c.Data, annotation)
	})
}

// computed accounts for the final values that are not as they were written. An expression leaves a null in its
// document, which it fills in. Anything else goes into the layer that it returns.
func computed(r *run, written, given []values.Layer) []values.Layer {
	rest, set := map[string]any{}, values.Set{Layers: written}
	manifest.Walk(plainOf(r.values.Doc), func(key manifest.Path, final any) {
		fields, _ := final.(map[string]any)
		inList := slices.ContainsFunc(key, func(step manifest.Step) bool { return step.IsIndex })
		if len(key) == 0 || len(fields) > 0 || inList || len(values.Set{Layers: given}.Setting(key)) > 0 {
			return
		}
		into := rest
		if layers := set.Setting(key); len(layers) > 0 {
			last := layers[len(layers)-1]
			data, _ := last.Get(key)
			if reflect.DeepEqual(data, final) {
				return
			}
			if data == nil && last.Source == values.DataValues {
				into = last.Value.(map[string]any)
			}
		}
		values.Put(into, key, final)
	})
	return []values.Layer{{Source: values.DataValues, Value: rest, Origin: origin{run: r, doc: r.values.Doc}}}
}
