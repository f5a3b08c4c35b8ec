package ytt

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"carvel.dev/ytt/pkg/schema"
	"carvel.dev/ytt/pkg/yamlmeta"

	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Supplied describes the app's data values. The defaults are the schema's or, without one, the app's own files'.
func (l *Layer) Supplied() (set values.Set, err error) {
	defer recoverTo(&err)
	r, err := l.settled()
	if err != nil {
		return set, err
	}
	current, defaults := plainOf(r.values.Doc), r.schema.DefaultDataValues()
	if defaults == nil {
		own, _, err := r.library.Values(nil, r.schema)
		if err != nil {
			return set, r.explain(err)
		}
		defaults = own.Doc
	}
	set = values.Set{Reader: values.Ytt, Defaults: plainOf(defaults)}
	given, err := l.app.givenLayers(current)
	set.Layers = l.layersBelow(r, given)
	origins := values.Layers{{Value: current, Origin: origin{run: r, doc: r.values.Doc}}}
	for _, layer := range given {
		origins = append(origins, manifest.Document{Value: layer.Value, Origin: layer.Origin})
	}
	set.Origin = origins
	changed := values.Changed(current, set.Defaults)
	set.Supplied, _ = withoutItemDefaults(changed, r.schema.GetDocumentType().ValueType).(map[string]any)
	return set, err
}

// withoutItemDefaults returns a copy of value without what a schema fills in for the items of its lists.
func withoutItemDefaults(value any, kind schema.Type) any {
	if nullable, ok := kind.(*schema.NullType); ok {
		kind = nullable.ValueType
	}
	if fields, ok := value.(map[string]any); ok {
		fields = maps.Clone(fields)
		for key, inner := range fields {
			if declared, err := typeAt(kind, manifest.Keys(key)); err == nil {
				fields[key] = withoutItemDefaults(inner, declared)
			}
		}
		return fields
	}
	items, isList := value.([]any)
	list, declared := kind.(*schema.ArrayType)
	if !isList || !declared {
		return value
	}
	items, kind = slices.Clone(items), list.ItemsType.GetValueType()
	defaults := plainOf(&yamlmeta.Document{Value: kind.GetDefaultValue()})
	for i, item := range items {
		if fields, ok := item.(map[string]any); ok {
			item = values.Changed(fields, defaults)
		}
		items[i] = withoutItemDefaults(item, kind)
	}
	return items
}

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
