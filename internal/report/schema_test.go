package report_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/report"
)

// A sample report shows only the fields that its author remembered, so this walks the types.
func TestSchemaHasEveryField(t *testing.T) {
	schema := jsonschema.MustCompile("../../docs/report.schema.json")
	compareFields(t, "findings", reflect.TypeFor[[]finding.Finding](), schema.Properties["findings"])
	compareFields(t, "apps", reflect.TypeFor[[]report.App](), schema.Properties["apps"])
	compareFields(t, "clouds", reflect.TypeFor[[]report.Cloud](), schema.Properties["clouds"])

	actions := jsonschema.MustCompile("../../docs/report.schema.json#/definitions/effect/properties/action").Enum
	for _, action := range kinds.Actions() {
		if !slices.Contains(actions, any(string(action))) {
			t.Errorf("the schema lacks the action %s", action)
		}
	}
}

func compareFields(t *testing.T, path string, written reflect.Type, schema *jsonschema.Schema) {
	t.Helper()
	for schema.Ref != nil {
		schema = schema.Ref
	}
	switch items, isList := schema.Items.(*jsonschema.Schema); {
	case written.Kind() == reflect.Pointer:
		compareFields(t, path, written.Elem(), schema)
	case written.Kind() == reflect.Slice && isList:
		compareFields(t, path+"[]", written.Elem(), items)
	case written.Kind() == reflect.Struct:
		for _, field := range reflect.VisibleFields(written) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			switch property := schema.Properties[name]; {
			case name == "" || name == "-":
			case property == nil:
				t.Errorf("the schema lacks %s.%s", path, name)
			default:
				compareFields(t, path+"."+name, field.Type, property)
			}
		}
	}
}
