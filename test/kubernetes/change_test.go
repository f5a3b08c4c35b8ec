package kubernetes

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// canary is in most of the strings that a change writes. No finding may repeat it.
const canary = "qzx9"

// changed returns a copy of the object with one field changed at random, and that field.
func changed(random *rand.Rand, sound manifest.Object) (manifest.Object, manifest.Path) {
	object := manifest.Object{Data: runtime.DeepCopyJSON(sound.Data), Origin: sound.Origin}
	paths := fieldsOf(object.Data, nil)
	path := paths[random.IntN(len(paths))]
	choices := replacements(tree.At(object.Data, path))
	value, last := choices[random.IntN(len(choices))], path[len(path)-1]
	switch parent := tree.At(object.Data, path[:len(path)-1]).(type) {
	case map[string]any:
		parent[last.Key] = value
		if value == nil {
			delete(parent, last.Key)
		}
	case []any:
		parent[last.Index] = value
	}
	return object, path
}

// fieldsOf lists the fields in a fixed order. It leaves out those that say where the request goes.
func fieldsOf(value any, at manifest.Path) []manifest.Path {
	var paths []manifest.Path
	switch at.String() {
	case "apiVersion", "kind", "metadata.name", "metadata.namespace":
		return nil
	case "", "metadata":
	default:
		paths = append(paths, at)
	}
	for _, key := range slices.Sorted(maps.Keys(tree.Map(value))) {
		paths = append(paths, fieldsOf(tree.Get(value, key), at.Key(key))...)
	}
	for i, item := range tree.List(value) {
		paths = append(paths, fieldsOf(item, at.Index(i))...)
	}
	return paths
}

// replacements returns what a value may be changed to. Nil removes it.
func replacements(value any) []any {
	switch value := value.(type) {
	case string:
		return []any{
			nil, "", canary, "Not_" + canary + "!", "../" + canary, strings.Repeat(canary, 70),
			value + "-" + canary, strings.ToUpper(value), strings.ToLower(value), int64(7),
		}
	case int64:
		return []any{nil, int64(-1), int64(0), value + 1, int64(70000), int64(1) << 40, canary}
	case bool:
		return []any{nil, !value, !value, "true"}
	case []any:
		if len(value) > 0 {
			repeated := append(slices.Clone(value), runtime.DeepCopyJSONValue(value[0]))
			return []any{nil, []any{}, value[1:], repeated, repeated, canary}
		}
	case map[string]any:
		wider := maps.Clone(value)
		wider["extra"] = canary
		return []any{nil, nil, map[string]any{}, wider, []any{}}
	}
	return []any{nil, canary}
}
