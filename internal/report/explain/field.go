package explain

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
)

// field is what the text and the markdown say about one field.
type field struct {
	name     string
	outline  catalog.Outline
	required bool
	// forms is set where the parent is a choice between titled forms, of which only these have the field.
	forms []string
	// requiredInForms tells that each of those requires it.
	requiredInForms bool
}

// inside returns the flat outline of an object, or of the objects that a list or map holds.
func inside(o catalog.Outline) catalog.Outline {
	o = catalog.Flat(o)
	if items := catalog.ItemsOf(o); items != nil {
		return inside(*items)
	}
	if values := catalog.ValuesOf(o); values != nil && len(o.Properties) == 0 {
		return inside(*values)
	}
	return o
}

func fieldsOf(o catalog.Outline) []field {
	o = inside(o)
	var fields []field
	for _, name := range slices.Sorted(maps.Keys(o.Properties)) {
		f := field{name: name, outline: catalog.Flat(o.Properties[name]), requiredInForms: true}
		// A default stands in for a required field.
		f.required = slices.Contains(o.Required, name) && f.outline.Default == nil
		for _, form := range o.OneOf {
			form = catalog.Flat(form)
			if _, has := form.Properties[name]; has && form.Title != "" {
				f.forms, f.requiredInForms = append(f.forms, form.Title), f.requiredInForms && slices.Contains(form.Required, name)
			}
		}
		if len(f.forms) == len(o.OneOf) {
			f.forms = nil
		}
		fields = append(fields, f)
	}
	return fields
}

func typeName(o catalog.Outline) string {
	o = catalog.Flat(o)
	if items := catalog.ItemsOf(o); items != nil {
		return "[]" + typeName(*items)
	}
	switch values := catalog.ValuesOf(o); {
	case values != nil && len(o.Properties) == 0:
		return "map[string]" + typeName(*values)
	case o.XIntOrString:
		return "integer or string"
	case o.Format == "quantity":
		return "quantity"
	case len(o.Properties) > 0:
		return "object"
	}
	return cmp.Or(o.Type, "any")
}

// constraint is a label and, set apart so that each format can quote them, values from the schema.
type constraint struct {
	label  string
	values []string
}

func (f field) constraints() []constraint {
	var all []constraint
	if len(f.forms) > 0 {
		label := "only in the form"
		if f.requiredInForms {
			label = "required, and only allowed, in the form"
		}
		all = append(all, constraint{label, f.forms})
	}
	all = append(all, constraintsOf(f.outline)...)
	if items := catalog.ItemsOf(f.outline); items != nil {
		for _, c := range constraintsOf(catalog.Flat(*items)) {
			all = append(all, constraint{"each item: " + c.label, c.values})
		}
	}
	return all
}

func constraintsOf(o catalog.Outline) []constraint {
	var all []constraint
	add := func(label string, values ...string) {
		if len(values) > 0 && values[0] != "" {
			all = append(all, constraint{label, values})
		}
	}
	var enum []string
	for _, value := range o.Enum {
		enum = append(enum, string(value.Raw))
	}
	add("one of", enum...)
	if o.Type == "string" {
		add("format", o.Format)
	}
	add("pattern", o.Pattern)
	add(bound("at least", "above", o.ExclusiveMinimum, o.Minimum))
	add(bound("at most", "below", o.ExclusiveMaximum, o.Maximum))
	add("length", span(o.MinLength, o.MaxLength))
	add("items", span(o.MinItems, o.MaxItems))
	add("fields", span(o.MinProperties, o.MaxProperties))
	add("unique by", o.XListMapKeys...)
	for _, rule := range o.XValidations {
		add("rule", oneLine(cmp.Or(rule.Message, rule.Rule)))
	}
	return all
}

func bound(inclusive, exclusive string, isExclusive bool, limit *float64) (label, value string) {
	if limit == nil {
		return "", ""
	}
	if isExclusive {
		inclusive = exclusive
	}
	return inclusive, strconv.FormatFloat(*limit, 'f', -1, 64)
}

func span(least, most *int64) string {
	switch {
	case least == nil && most == nil:
		return ""
	case most == nil:
		return strconv.FormatInt(*least, 10) + " or more"
	case least == nil:
		return "up to " + strconv.FormatInt(*most, 10)
	case *least == *most:
		return strconv.FormatInt(*most, 10)
	}
	return strconv.FormatInt(*least, 10) + " to " + strconv.FormatInt(*most, 10)
}

func (f field) fallback() string {
	if f.outline.Default == nil {
		return ""
	}
	return string(f.outline.Default.Raw)
}

// oneLine also drops control characters, which a schema could use to steer a terminal.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !strconv.IsGraphic(r) }), " ")
}
