package appset

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/schema"
)

var applicationSchema = sync.OnceValues(schema.API{Group: "argoproj.io", Kind: "Application", Version: "v1alpha1"}.CRD)

// checkTypes refuses a patched Application that Argo CD could not decode. A patch is text to the set's own schema,
// so nothing else would notice.
func checkTypes(application map[string]any) error {
	var typed struct {
		Metadata struct {
			Labels      map[string]string `json:"labels"`
			Annotations map[string]string `json:"annotations"`
			Finalizers  []string          `json:"finalizers"`
		} `json:"metadata"`
	}
	if err := argocd.Recode(application, &typed); err != nil {
		return err
	}
	crd, err := applicationSchema()
	if err != nil {
		return err
	}
	return checkType(application, crd.Spec.Versions[0].Schema.OpenAPIV3Schema, nil)
}

func checkType(value any, wanted *apiextensionsv1.JSONSchemaProps, at manifest.Path) error {
	if value == nil || wanted.Type == "" {
		return nil
	}
	if found := typeOf(value); found != wanted.Type {
		return fmt.Errorf("%s: found %s, expected %s", at, found, wanted.Type)
	}
	items, _ := value.([]any)
	for i, item := range items {
		if err := checkType(item, wanted.Items.Schema, at.Index(i)); err != nil {
			return err
		}
	}
	fields, _ := value.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		field := wanted.Properties[key]
		if wanted.AdditionalProperties != nil {
			field = *wanted.AdditionalProperties.Schema
		}
		if err := checkType(fields[key], &field, at.Key(key)); err != nil {
			return err
		}
	}
	return nil
}

// typeOf names a value's type as a schema does. An Application has no field that takes a fraction.
func typeOf(value any) string {
	switch value.(type) {
	case string:
		return "string"
	case bool:
		return "boolean"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	}
	return "integer"
}
