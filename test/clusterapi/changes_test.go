package clusterapi

import (
	"cmp"
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// step is a key of a map or, if the key is empty, an index into a list.
type step struct {
	key   string
	index int
}

// change is an object with one field set or removed.
type change struct {
	name   string
	object object
}

// changesTo returns changes to every field that an object has, and to every field of its spec that its CRD knows.
// It leaves out those that the CRD refuses, which never reach a webhook or a controller.
func changesTo(sample object, random *rand.Rand) []change {
	return explore(sample, random).changes
}

func explore(sample object, random *rand.Rand) *changer {
	c := &changer{sample: sample, crd: crdOf(sample), random: random}
	var spec *apiextensions.JSONSchemaProps
	if c.crd != nil {
		spec = new(c.crd.schema.Properties["spec"])
	}
	c.visit([]step{{key: "spec"}}, spec, sample.Object["spec"])
	for _, key := range []string{"annotations", "labels"} {
		text := &apiextensions.JSONSchemaProps{Type: "string"}
		open := &apiextensions.JSONSchemaProps{Type: "object"}
		open.AdditionalProperties = &apiextensions.JSONSchemaPropsOrBool{Schema: text}
		value, found, _ := unstructured.NestedFieldNoCopy(sample.Object, "metadata", key)
		if found {
			c.visit([]step{{key: "metadata"}, {key: key}}, open, value)
		}
	}
	return c
}

type changer struct {
	sample  object
	crd     *definition
	random  *rand.Rand
	changes []change
	// refused are the changes that the CRD refuses.
	refused []change
}

// visit goes through a part of the schema and of the sample side by side. Either may be nil.
func (c *changer) visit(path []step, s *apiextensions.JSONSchemaProps, value any) {
	if value != nil && len(path) > 1 {
		c.try(path, nil)
	}
	if s == nil || s.Type == "" && !s.XIntOrString {
		s = inferred(value)
	}
	switch s.Type {
	case "object":
		fields, _ := value.(map[string]any)
		keys := slices.Concat(slices.Collect(maps.Keys(s.Properties)), slices.Collect(maps.Keys(fields)))
		if s.AdditionalProperties != nil {
			keys = append(keys, "extra")
		}
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			c.visit(append(slices.Clip(path), step{key: key}), fieldSchema(s, key), fields[key])
		}
	case "array":
		items, _ := value.([]any)
		c.try(path, []any{})
		if len(items) > 0 {
			c.try(path, append(slices.Clone(items), items[0]))
		}
		if len(items) > 1 {
			c.try(path, append(slices.Clone(items[1:]), items[0]))
		}
		for i := range max(1, len(items)) {
			var item any
			if i < len(items) {
				item = items[i]
			}
			// The first item gets every field of the schema, and the others only those that they have.
			inner := s.Items.Schema
			if i > 0 {
				inner = nil
			}
			c.visit(append(slices.Clip(path), step{index: i}), inner, item)
		}
	default:
		for _, candidate := range candidates(path, s, c.random) {
			if candidate != value {
				c.try(path, candidate)
			}
		}
	}
}

func (c *changer) try(path []step, value any) {
	var root *apiextensions.JSONSchemaProps
	if c.crd != nil {
		root = c.crd.schema
	}
	changed := &unstructured.Unstructured{Object: set(c.sample.DeepCopy().Object, root, path, value).(map[string]any)}
	name := changed.GetKind() + " " + changed.GroupVersionKind().Version + " "
	for _, s := range path {
		name += "/" + cmp.Or(s.key, strconv.Itoa(s.index))
	}
	list := &c.changes
	if c.crd != nil && !c.crd.accepts(changed) {
		list = &c.refused
	}
	*list = append(*list, change{name + " = " + string(must(json.Marshal(value))), changed})
}

// set puts a value at a path, or removes what is there if the value is nil. It makes the levels that are missing,
// with their required fields.
func set(parent any, s *apiextensions.JSONSchemaProps, path []step, value any) any {
	if len(path) == 0 {
		return runtime.DeepCopyJSONValue(value)
	}
	if parent == nil && s != nil {
		parent = minimal("", s)
	}
	if path[0].key == "" {
		items, _ := parent.([]any)
		if len(items) == 0 {
			items = []any{nil}
		}
		var inner *apiextensions.JSONSchemaProps
		if s != nil && s.Items != nil {
			inner = s.Items.Schema
		}
		items[path[0].index] = set(items[path[0].index], inner, path[1:], value)
		return slices.DeleteFunc(items, func(item any) bool { return item == nil })
	}
	fields, _ := parent.(map[string]any)
	if fields == nil {
		fields = map[string]any{}
	}
	fields[path[0].key] = set(fields[path[0].key], fieldSchema(s, path[0].key), path[1:], value)
	maps.DeleteFunc(fields, func(_ string, field any) bool { return field == nil })
	return fields
}

func fieldSchema(s *apiextensions.JSONSchemaProps, key string) *apiextensions.JSONSchemaProps {
	switch {
	case s == nil:
		return nil
	case s.AdditionalProperties != nil:
		return s.AdditionalProperties.Schema
	}
	if field, known := s.Properties[key]; known {
		return &field
	}
	return nil
}

// inferred returns a schema for a value that the CRD leaves open, or that has no CRD here.
func inferred(value any) *apiextensions.JSONSchemaProps {
	switch value.(type) {
	case map[string]any:
		return &apiextensions.JSONSchemaProps{Type: "object"}
	case []any:
		return &apiextensions.JSONSchemaProps{Type: "array", Items: &apiextensions.JSONSchemaPropsOrArray{}}
	case bool:
		return &apiextensions.JSONSchemaProps{Type: "boolean"}
	case int64:
		return &apiextensions.JSONSchemaProps{Type: "integer"}
	}
	return &apiextensions.JSONSchemaProps{Type: "string"}
}
