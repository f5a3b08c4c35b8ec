// Package tree reads and compares decoded YAML. Its functions take data of any shape, and only [Delete] changes it.
package tree

import "github.com/argocdcmp/argocd-cmp/pkg/manifest"

// Get returns the value under the nested keys, or nil.
func Get(value any, keys ...string) any {
	for _, key := range keys {
		fields, _ := value.(map[string]any)
		value = fields[key]
	}
	return value
}

// At returns the value at the path, or nil.
func At(value any, path manifest.Path) any {
	found, _ := path.Get(value)
	return found
}

// Delete removes the key at the end of a path from its map.
func Delete(value any, path manifest.Path) {
	delete(Map(At(value, path[:len(path)-1])), path[len(path)-1].Key)
}

// Map returns the map under the nested keys, or nil.
func Map(value any, keys ...string) map[string]any {
	fields, _ := Get(value, keys...).(map[string]any)
	return fields
}

// List returns the list under the nested keys, or nil.
func List(value any, keys ...string) []any {
	items, _ := Get(value, keys...).([]any)
	return items
}

// Text returns the string under the nested keys, or "".
func Text(value any, keys ...string) string {
	text, _ := Get(value, keys...).(string)
	return text
}

// Int returns the whole number under the nested keys, and whether there is one.
func Int(value any, keys ...string) (int, bool) {
	switch number := Get(value, keys...).(type) {
	case int64:
		return int(number), true
	case float64:
		return int(number), number == float64(int(number))
	}
	return 0, false
}

// Blank tells whether a value is absent, empty, false or zero.
func Blank(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return value == nil || value == "" || value == false || value == int64(0)
}
