// Package values describes the Helm and ytt values that a user supplied, so that their effect can be tried.
package values

import (
	"maps"
	"reflect"
	"slices"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Merge lays over onto base, which it changes: maps merge, and anything else replaces.
func Merge(base, over map[string]any) map[string]any {
	if base == nil {
		base = map[string]any{}
	}
	for key, value := range over {
		if inner, ok := value.(map[string]any); ok {
			under, _ := base[key].(map[string]any)
			value = Merge(under, inner)
		}
		base[key] = value
	}
	return base
}

// Put sets the value at a path of keys, making the maps on the way.
func Put(into map[string]any, path manifest.Path, value any) {
	for _, step := range path[:len(path)-1] {
		inner, ok := into[step.Key].(map[string]any)
		if !ok {
			inner = map[string]any{}
			into[step.Key] = inner
		}
		into = inner
	}
	into[path[len(path)-1].Key] = value
}

// Remove deletes the value at a path of keys, and the maps that this leaves empty.
func Remove(from map[string]any, path manifest.Path) {
	inner, isMap := from[path[0].Key].(map[string]any)
	if len(path) > 1 {
		if !isMap || len(inner) == 0 {
			return
		}
		if Remove(inner, path[1:]); len(inner) > 0 {
			return
		}
	}
	delete(from, path[0].Key)
}

// Layers is the Origin of values merged from several documents, of which the last wins.
type Layers []manifest.Document

// Locate implements manifest.Origin.
func (l Layers) Locate(path manifest.Path) manifest.Position {
	for _, layer := range slices.Backward(l) {
		if _, found := path.Get(layer.Value); found {
			return layer.Origin.Locate(path)
		}
	}
	return manifest.Position{}
}

// Changed returns the part of final that differs from defaults.
func Changed(final, defaults map[string]any) map[string]any {
	changed := maps.Clone(final)
	for key, value := range final {
		standard, known := defaults[key]
		inner, isMap := value.(map[string]any)
		innerDefaults, wasMap := standard.(map[string]any)
		if known && reflect.DeepEqual(value, standard) {
			delete(changed, key)
		} else if isMap && wasMap {
			changed[key] = Changed(inner, innerDefaults)
		}
	}
	return changed
}

// IsLeaf tells whether a value has no keys to look at: it is neither a map with keys nor a list of such maps.
func IsLeaf(value any) bool {
	lacksKeys := func(value any) bool {
		fields := reflect.ValueOf(value)
		return fields.Kind() != reflect.Map || fields.Len() == 0
	}
	if items, isList := value.([]any); isList {
		return len(items) == 0 || slices.ContainsFunc(items, lacksKeys)
	}
	return lacksKeys(value)
}
