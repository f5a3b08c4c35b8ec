package ytt

import (
	"maps"
	"slices"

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
