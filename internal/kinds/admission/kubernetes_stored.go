package admission

import (
	"reflect"

	"k8s.io/apimachinery/pkg/util/json"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// fixed refuses any change to a field, whose Go type in Kubernetes is T.
func fixed[T any](c *change, keys ...string) {
	if old, value, ok := stored[T](c, keys...); ok {
		c.compare(manifest.Keys(keys...), old, value)
	}
}

// stored returns a field's old and new value in a form that is equal where the server would store the same.
// The trip through T settles which blank values count as absent. A value of the wrong type is not ok, and is
// left for the schema check to report.
func stored[T any](c *change, keys ...string) (old, value any, ok bool) {
	var sides [2]any
	for i, data := range []map[string]any{c.before, c.after} {
		typed, ok := decode[T](get(data, keys...))
		if !ok {
			return nil, nil, false
		}
		plain, _ := decode[any](typed)
		sides[i] = rewrite(keys, plain, withoutDefault)
	}
	// A map that was left out is an empty one, so its entries are reported one by one.
	if reflect.TypeFor[T]().Kind() == reflect.Map {
		return object(sides[0]), object(sides[1]), true
	}
	return sides[0], sides[1], true
}

func decode[T any](value any) (T, bool) {
	var typed, none T
	encoded, err := json.Marshal(value)
	if err != nil || json.Unmarshal(encoded, &typed) != nil {
		return none, false
	}
	return typed, true
}
