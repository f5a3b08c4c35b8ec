package catalog

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// StructField is a field of a Go type, as JSON has it.
type StructField struct {
	Type reflect.Type
	// MergeKey is the field that tells the items apart, in a list of one of Kubernetes' own kinds that has one.
	MergeKey string
}

var fieldsOfType sync.Map

// Fields returns a struct's fields by their JSON names. The caller must not change the map.
func Fields(t reflect.Type) map[string]StructField {
	if known, found := fieldsOfType.Load(t); found {
		return known.(map[string]StructField)
	}
	fields := make(map[string]StructField, t.NumField())
	for field := range t.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "" && field.Anonymous:
			maps.Copy(fields, Fields(field.Type))
		case name != "-" && field.IsExported():
			fields[cmp.Or(name, field.Name)] = StructField{Type: field.Type, MergeKey: field.Tag.Get("patchMergeKey")}
		}
	}
	fieldsOfType.Store(t, fields)
	return fields
}

// JSONType returns the type that a Go type has in JSON, and the format of a string that must have one.
// The type is empty where more than one will do.
func JSONType(t reflect.Type) (name, format string) {
	switch t {
	case reflect.TypeFor[intstr.IntOrString]():
		return "", "int-or-string"
	case reflect.TypeFor[resource.Quantity]():
		return "", "quantity"
	case reflect.TypeFor[metav1.Time](), reflect.TypeFor[metav1.MicroTime]():
		return "string", "date-time"
	case reflect.TypeFor[metav1.Duration]():
		return "string", "duration"
	case reflect.TypeFor[[]byte]():
		return "string", "byte"
	}
	switch t.Kind() {
	case reflect.String:
		return "string", ""
	case reflect.Bool:
		return "boolean", ""
	case reflect.Int32:
		return "integer", "int32"
	case reflect.Int, reflect.Int64:
		return "integer", ""
	case reflect.Float64:
		return "number", ""
	case reflect.Slice:
		return "array", ""
	case reflect.Map:
		return "object", ""
	case reflect.Struct:
		if !reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
			return "object", ""
		}
	}
	return "", ""
}
