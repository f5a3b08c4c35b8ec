package schema

import (
	"fmt"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

type props = apiextensionsv1.JSONSchemaProps

// expand builds the schema for a type as written in file. No two results share memory.
func (l *loader) expand(file, typ string) (props, error) {
	switch typ {
	case "string", "boolean", "integer", "object":
		return props{Type: typ}, nil
	case "int32", "int64":
		return props{Type: "integer", Format: typ}, nil
	case "intOrString":
		return props{XIntOrString: true, AnyOf: []props{{Type: "integer"}, {Type: "string"}}}, nil
	case "any":
		return props{XPreserveUnknownFields: new(true)}, nil
	}
	if value, ok := strings.CutPrefix(typ, "map[string]"); ok {
		values, err := l.expand(file, value)
		return mapOf(values), err
	}
	if rest, ok := strings.CutPrefix(typ, "["); ok {
		listType, item, _ := strings.Cut(rest, "]")
		items, err := l.expand(file, item)
		if err != nil {
			return props{}, err
		}
		return listOf(listType, items)
	}
	if name, ok := strings.CutPrefix(typ, "k8s."); ok {
		return l.kubernetesType(name)
	}
	return l.named(resolve(file, typ))
}

func (l *loader) named(r ref) (props, error) {
	def, err := l.enter(r)
	if err != nil {
		return props{}, err
	}
	defer l.leave(r)

	var schema props
	if def.typ != "" {
		schema, err = l.expand(r.file, def.typ)
	} else {
		schema, err = l.object(def.fields)
	}
	if err == nil {
		err = constrain(&schema, def.keywords)
	}
	if err != nil {
		return props{}, fmt.Errorf("%s: %w", r.name, err)
	}
	return schema, nil
}

func (l *loader) object(fields []field) (props, error) {
	object := props{Type: "object", Properties: make(map[string]props, len(fields))}
	for _, f := range fields {
		schema, err := l.expand(f.file, f.typ)
		if err == nil {
			err = constrain(&schema, f.keywords)
		}
		if err != nil {
			return props{}, fmt.Errorf("%s: %w", f.name, err)
		}
		object.Properties[f.name] = schema
		if f.required {
			object.Required = append(object.Required, f.name)
		}
	}
	return object, nil
}

func mapOf(values props) props {
	additional := &apiextensionsv1.JSONSchemaPropsOrBool{Allows: true, Schema: &values}
	return props{Type: "object", AdditionalProperties: additional}
}

// listOf takes what stands between the brackets of a list type.
func listOf(listType string, items props) (props, error) {
	list := props{Type: "array", Items: &apiextensionsv1.JSONSchemaPropsOrArray{Schema: &items}}
	key, keyed := strings.CutPrefix(listType, "key=")
	switch {
	case keyed:
		list.XListType, list.XListMapKeys = new("map"), []string{key}
	case listType == "set", listType == "atomic":
		list.XListType = &listType
	case listType != "":
		return props{}, fmt.Errorf("unknown list type %q", listType)
	}
	return list, nil
}
