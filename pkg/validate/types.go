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

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/kubernetes"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

const mustFit32Bits = "must fit in 32 bits"

// typeLayer judges all but the metadata of an object whose kind is known by its Go type.
func (k *kind) typeLayer(data map[string]any) []finding.Finding {
	rest := maps.Clone(data)
	delete(rest, "metadata")
	faults := typeFaults(k.API.Type, rest, nil)
	for i, f := range faults {
		// A cluster cannot decode a wrong type. But it drops a field that it is too old to know, whatever that holds.
		// A patch, unlike a new object, has its numbers cut to size.
		undecodable := f.Refusal == finding.AsNew && f.Message != mustFit32Bits
		if undecodable && k.isKubernetes() && kubernetes.SurelyKnows(k.API.Type, f.Path, k.release) {
			faults[i].Refusal = finding.Always
		}
	}
	return faults
}

// typeFaults finds every unknown field and wrong type, where a decoder would stop at the first.
func typeFaults(t reflect.Type, value any, path manifest.Path) []finding.Finding {
	walk := typeWalk{path: append(make(manifest.Path, 0, 6), path...)}
	walk.visit(catalog.StructField{Type: t}, value)
	return walk.faults
}

type typeWalk struct {
	// path is a stack, so a fault takes a copy.
	path manifest.Path
	// inMetadata is set within an ObjectMeta, where no cluster takes a wrong type.
	inMetadata bool
	faults     []finding.Finding
}

func (w *typeWalk) enter(step manifest.Step, field catalog.StructField, value any) {
	w.path = append(w.path, step)
	if field.Type == nil {
		// Client-side apply drops it.
		f := unknownField(slices.Clone(w.path))
		f.Refusal = finding.ServerSide
		w.faults = append(w.faults, f)
	} else {
		w.visit(field, value)
	}
	w.path = w.path[:len(w.path)-1]
}

func (w *typeWalk) visit(field catalog.StructField, value any) {
	if value == nil {
		return
	}
	t := field.Type
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t == objectMetaType() && !w.inMetadata {
		w.inMetadata = true
		defer func() { w.inMetadata = false }()
	}
	name, format := catalog.JSONType(t)
	if f := scalarFault(name, format, value); f != nil {
		f.Path, f.Refusal = slices.Clone(w.path), finding.AsNew
		if w.inMetadata {
			f.Code, f.Refusal = finding.InvalidMetadata, finding.Always
		}
		w.faults = append(w.faults, *f)
		return
	}
	switch {
	case name == "array":
		items := value.([]any)
		if len(items) > 1 {
			w.faults = append(w.faults, kubernetes.RepeatedKeys(field.MergeKey, items, w.path)...)
		}
		for i, item := range items {
			w.enter(manifest.Step{Index: i, IsIndex: true}, catalog.StructField{Type: t.Elem()}, item)
		}
	case name == "object" && t.Kind() == reflect.Map:
		for key, inner := range value.(map[string]any) {
			w.enter(manifest.Step{Key: key}, catalog.StructField{Type: t.Elem()}, inner)
		}
	case name == "object":
		fields := catalog.Fields(t)
		for key, inner := range value.(map[string]any) {
			w.enter(manifest.Step{Key: key}, fields[key], inner)
		}
	}
}

// scalarFault judges a value without looking inside it. The fault has no path yet.
func scalarFault(name, format string, value any) *finding.Finding {
	found := catalog.TypeOf(value)
	switch {
	case format == "int-or-string" && found != "integer" && found != "string":
		return new(wrongType(nil, []string{"integer", "string"}, value))
	case format == "quantity" && found != "integer" && found != "number" && found != "string":
		return new(wrongType(nil, []string{"number", "string"}, value))
	case name != "" && name != found && (name != "number" || found != "integer"):
		return new(wrongType(nil, []string{name}, value))
	}
	number, isNumber := value.(int64)
	if isNumber && format == "int32" && (number < math.MinInt32 || number > math.MaxInt32) {
		return new(invalidValue(nil, mustFit32Bits))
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
