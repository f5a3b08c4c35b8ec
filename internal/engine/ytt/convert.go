package ytt

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"carvel.dev/ytt/pkg/orderedmap"
	"carvel.dev/ytt/pkg/schema"
	"carvel.dev/ytt/pkg/yamlmeta"

	"github.com/argocdcmp/argocd-cmp/internal/sys/suggest"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// typeAt returns the type that a schema declares at a path of keys.
func typeAt(kind schema.Type, path manifest.Path) (schema.Type, error) {
	for i, step := range path {
		if nullable, ok := kind.(*schema.NullType); ok {
			kind = nullable.ValueType
		}
		fields, ok := kind.(*schema.MapType)
		if !ok {
			if _, open := kind.(*schema.AnyType); open {
				return kind, nil
			}
			return nil, fmt.Errorf("the data values schema declares no keys below %s", path[:i])
		}
		keys := make([]string, len(fields.Items))
		for j, item := range fields.Items {
			keys[j] = fmt.Sprint(item.Key)
		}
		at := slices.Index(keys, step.Key)
		if at < 0 {
			reason := fmt.Sprintf("the data values schema does not declare %s", path[:i+1])
			if near := suggest.Nearest(step.Key, keys); near != "" {
				reason += "; did you mean " + near + "?"
			}
			return nil, errors.New(reason)
		}
		kind = fields.Items[at].ValueType
	}
	return kind, nil
}

// convert gives a string the declared type. Its errors do not quote the string, which may be a credential.
func convert(text string, kind schema.Type) (any, error) {
	switch declared := kind.(type) {
	case *schema.NullType:
		return convert(text, declared.ValueType)
	case *schema.ArrayType:
		return convertList(text, declared.ItemsType.GetValueType())
	case *schema.ScalarType:
		return convertScalar(text, declared)
	case *schema.MapType:
		return nil, errors.New("the data values schema declares a map; set its keys one by one, as parent__key")
	}
	return text, nil
}

func convertScalar(text string, declared *schema.ScalarType) (any, error) {
	trimmed := strings.TrimSpace(text)
	switch declared.ValueType {
	case schema.BoolType:
		if value, err := strconv.ParseBool(trimmed); err == nil {
			return value, nil
		}
		return nil, errors.New("the data values schema declares a bool; give true or false")
	case schema.IntType:
		if value, err := strconv.ParseInt(trimmed, 10, 64); err == nil {
			return value, nil
		}
		return nil, errors.New("the data values schema declares an int; give a whole number")
	case schema.FloatType:
		if value, err := strconv.ParseFloat(trimmed, 64); err == nil && !math.IsNaN(value) && !math.IsInf(value, 0) {
			return value, nil
		}
		return nil, errors.New("the data values schema declares a float; give a number")
	}
	return text, nil
}

// convertList takes a YAML list, or items between commas.
func convertList(text string, item schema.Type) (any, error) {
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "[") || strings.HasPrefix(text, "- ") {
		if docs, err := parse("plugin.env", []byte(text)); err == nil {
			if list, ok := docs.Items[0].Value.(*yamlmeta.Array); ok {
				return list, nil
			}
		}
		return nil, errors.New("the data values schema declares a list; give [a, b] or a,b")
	}
	var items []any
	for piece := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		value, err := convert(strings.TrimSpace(piece), item)
		if err != nil {
			return nil, fmt.Errorf("for each item of the list, %w", err)
		}
		items = append(items, value)
	}
	return astOf(items), nil
}

// astOf turns decoded YAML into ytt's nodes.
func astOf(value any) any {
	return yamlmeta.NewASTFromInterface(orderedmap.Conversion{Object: value}.FromUnorderedMaps())
}

// plainOf turns a data values document into JSON types.
func plainOf(doc *yamlmeta.Document) map[string]any {
	var plain func(any) any
	plain = func(value any) any {
		switch value := value.(type) {
		case *yamlmeta.Map:
			fields := map[string]any{}
			for _, item := range value.Items {
				fields[fmt.Sprint(item.Key)] = plain(item.Value)
			}
			return fields
		case *yamlmeta.Array:
			list := []any{}
			for _, item := range value.Items {
				list = append(list, plain(item.Value))
			}
			return list
		case int:
			return int64(value)
		}
		return value
	}
	fields, _ := plain(doc.Value).(map[string]any)
	return fields
}
