package manifest

import (
	"maps"
	"slices"

	"go.yaml.in/yaml/v2"
)

// Encode returns the object as a YAML document with sorted keys. It uses the library that Argo CD reads with.
func (o Object) Encode() ([]byte, error) {
	return yaml.Marshal(ordered(o.Data))
}

// ordered sorts keys by their bytes. The library's own order is not total where keys hold digits.
func ordered(value any) any {
	switch value := value.(type) {
	case map[string]any:
		fields := make(yaml.MapSlice, 0, len(value))
		for _, key := range slices.Sorted(maps.Keys(value)) {
			fields = append(fields, yaml.MapItem{Key: key, Value: ordered(value[key])})
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = ordered(item)
		}
		return items
	}
	return value
}
