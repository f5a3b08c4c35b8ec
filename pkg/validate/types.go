package validate

import (
	"encoding/base64"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// objectTypeFaults judges all but the metadata of one of Kubernetes' own kinds.
func objectTypeFaults(t reflect.Type, data map[string]any) []fault {
	rest := maps.Clone(data)
	delete(rest, "metadata")
	return typeFaults(t, rest, nil, false)
}

// typeFaults finds every unknown field and wrong type, where a decoder would stop at the first. They are
// warnings, as a cluster may be newer than the linked types. But no cluster takes metadata of the wrong type.
func typeFaults(t reflect.Type, value any, path manifest.Path, inMetadata bool) []fault {
	walk := typeWalk{path: append(make(manifest.Path, 0, 6), path...)}
	walk.visit(t, value, inMetadata)
	return walk.faults
}

type typeWalk struct {
	// path is a stack, so a fault takes a copy.
	path   manifest.Path
	faults []fault
}

func (w *typeWalk) enter(step manifest.Step, t reflect.Type, value any, inMetadata bool) {
	w.path = append(w.path, step)
	if t == nil {
		f := unknownField(slices.Clone(w.path))
		f.warning = true
		w.faults = append(w.faults, f)
	} else {
		w.visit(t, value, inMetadata || t == objectMetaType())
	}
	w.path = w.path[:len(w.path)-1]
}

func (w *typeWalk) visit(t reflect.Type, value any, inMetadata bool) {
	if value == nil {
		return
	}
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	name, format := catalog.JSONType(t)
	if f := scalarFault(name, format, value); f != nil {
		f.path, f.warning = slices.Clone(w.path), !inMetadata
		if inMetadata {
			f.code = codeInvalidMetadata
		}
		w.faults = append(w.faults, *f)
		return
	}
	switch {
	case name == "array":
		for i, item := range value.([]any) {
			w.enter(manifest.Step{Index: i, IsIndex: true}, t.Elem(), item, inMetadata)
		}
	case name == "object" && t.Kind() == reflect.Map:
		for key, inner := range value.(map[string]any) {
			w.enter(manifest.Step{Key: key}, t.Elem(), inner, inMetadata)
		}
	case name == "object":
		fields := catalog.Fields(t)
		for key, inner := range value.(map[string]any) {
			w.enter(manifest.Step{Key: key}, fields[key], inner, inMetadata)
		}
	}
}

// scalarFault judges a value without looking inside it. The fault has no path yet.
func scalarFault(name, format string, value any) *fault {
	found := catalog.TypeOf(value)
	switch {
	case format == "int-or-string" && found != "integer" && found != "string":
		return new(wrongType(nil, []string{"integer", "string"}, value))
	case format == "quantity" && found != "integer" && found != "number" && found != "string":
		return new(wrongType(nil, []string{"number", "string"}, value))
	case name != "" && name != found && (name != "number" || found != "integer"):
		return new(wrongType(nil, []string{name}, value))
	}
	if number, isNumber := value.(int64); isNumber && format == "int32" && (number < math.MinInt32 || number > math.MaxInt32) {
		return new(invalidValue(nil, "must fit in 32 bits"))
	}
	text, isText := value.(string)
	if !isText || format == "" {
		return nil
	}
	// The parsers' errors are not shown, because they quote the value.
	var err error
	var wanted string
	switch format {
	case "quantity":
		_, err = resource.ParseQuantity(strings.TrimSpace(text))
		wanted = "a quantity, such as 500m or 2Gi"
	case "byte":
		_, err = base64.StdEncoding.DecodeString(text)
		wanted = "base64"
	case "date-time":
		_, err = time.Parse(time.RFC3339, text)
		wanted = "a time, such as 2030-01-31T12:00:00Z"
	case "duration":
		_, err = time.ParseDuration(text)
		wanted = "a duration, such as 90s or 1h30m"
	}
	if err != nil {
		return new(invalidValue(nil, "must be "+wanted))
	}
	return nil
}
