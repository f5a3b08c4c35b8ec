package manifest

import (
	"bytes"
	"crypto/rand"
	"maps"
	"slices"

	"go.yaml.in/yaml/v2"
)

// Encode returns the object as a YAML document with sorted keys. It uses the library that Argo CD reads with.
func (o Object) Encode() ([]byte, error) {
	text, err := yaml.Marshal(ordered(o.Data))
	return bytes.ReplaceAll(text, []byte(mergeStandIn), []byte(`"<<"`)), err
}

// mergeStandIn takes the place of the key <<, which the library writes bare and then reads as a merge.
var mergeStandIn = "key" + rand.Text()

// ordered sorts keys by their bytes. The library's own order is not total where keys hold digits.
func ordered(value any) any {
	switch value := value.(type) {
	case map[string]any:
		fields := make(yaml.MapSlice, 0, len(value))
		for _, key := range slices.Sorted(maps.Keys(value)) {
			field := yaml.MapItem{Key: key, Value: ordered(value[key])}
			if key == "<<" {
				field.Key = mergeStandIn
			}
			fields = append(fields, field)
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
