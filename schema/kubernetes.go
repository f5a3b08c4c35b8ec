package schema

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiresource "k8s.io/apimachinery/pkg/api/resource"
)

// kubernetesType derives the schema of a Kubernetes type that a kind embeds from the linked Go type.
func (l *loader) kubernetesType(name string) (props, error) {
	for _, t := range []reflect.Type{
		reflect.TypeFor[corev1.Affinity](),
		reflect.TypeFor[corev1.ConfigMapVolumeSource](),
		reflect.TypeFor[corev1.CSIVolumeSource](),
		reflect.TypeFor[corev1.EmptyDirVolumeSource](),
		reflect.TypeFor[corev1.EnvVar](),
		reflect.TypeFor[corev1.HostAlias](),
		reflect.TypeFor[corev1.HostPathVolumeSource](),
		reflect.TypeFor[corev1.LocalObjectReference](),
		reflect.TypeFor[corev1.NFSVolumeSource](),
		reflect.TypeFor[corev1.PersistentVolumeClaimVolumeSource](),
		reflect.TypeFor[corev1.PodSecurityContext](),
		reflect.TypeFor[corev1.ProjectedVolumeSource](),
		reflect.TypeFor[corev1.ResourceRequirements](),
		reflect.TypeFor[corev1.SecretVolumeSource](),
		reflect.TypeFor[corev1.SecurityContext](),
		reflect.TypeFor[corev1.Toleration](),
		reflect.TypeFor[corev1.TopologySpreadConstraint](),
	} {
		if t.Name() == name {
			return l.derive(t)
		}
	}
	return props{}, fmt.Errorf("k8s.%s is not among the linked Kubernetes types", name)
}

// What follows is said in Kubernetes' source only by comment markers, which reflection cannot see.

func isAtomic(t reflect.Type) bool {
	switch t.Name() {
	case "ConfigMapKeySelector", "LabelSelector", "LocalObjectReference", "NodeSelector", "NodeSelectorTerm",
		"ObjectFieldSelector", "ResourceFieldSelector", "SecretKeySelector":
		return true
	}
	return false
}

// amend corrects the schema of a field, named Type.field, and tells whether it is required.
func amend(field string, schema *props, omitEmpty bool) (required bool) {
	switch field {
	case "LocalObjectReference.name":
		schema.Default = &apiextensionsv1.JSON{Raw: []byte(`""`)}
	case "ResourceRequirements.claims":
		schema.XListType, schema.XListMapKeys = new("map"), []string{"name"}
	case "ProjectedVolumeSource.sources":
		return false
	}
	return !omitEmpty
}

// isTooNew tells whether a field came to Kubernetes after the OpenSearch operator's CRDs were generated.
func isTooNew(field string) bool {
	switch field {
	case "EnvVarSource.fileKeyRef", "VolumeProjection.podCertificate", "EmptyDirVolumeSource.mode",
		"ConfigMapVolumeSource.defaultUser", "ProjectedVolumeSource.defaultUser", "SecretVolumeSource.defaultUser",
		"ClusterTrustBundleProjection.user", "DownwardAPIVolumeFile.user",
		"KeyToPath.user", "ServiceAccountTokenProjection.user":
		return true
	}
	return false
}

func (l *loader) derive(t reflect.Type) (props, error) {
	switch t.Kind() {
	case reflect.Pointer:
		return l.derive(t.Elem())
	case reflect.Bool:
		return props{Type: "boolean"}, nil
	case reflect.String, reflect.Int32, reflect.Int64:
		return l.expand(commonFile, t.Kind().String())
	case reflect.Map:
		values, err := l.derive(t.Elem())
		return mapOf(values), err
	case reflect.Slice:
		items, err := l.derive(t.Elem())
		if err != nil {
			return props{}, err
		}
		return listOf("atomic", items)
	case reflect.Struct:
		if t == reflect.TypeFor[apiresource.Quantity]() {
			return l.expand(commonFile, "quantity")
		}
		object := props{Type: "object", Properties: map[string]props{}}
		err := l.deriveFields(&object, t)
		return object, err
	default:
		return props{}, fmt.Errorf("no schema for the Go type %s", t)
	}
}

func (l *loader) deriveFields(object *props, t reflect.Type) error {
	if isAtomic(t) {
		object.XMapType = new("atomic")
	}
	var docs map[string]string
	if documented, ok := reflect.Zero(t).Interface().(interface{ SwaggerDoc() map[string]string }); ok {
		docs = documented.SwaggerDoc()
	}
	for f := range t.Fields() {
		if f.Anonymous {
			if err := l.deriveFields(object, f.Type); err != nil {
				return err
			}
			continue
		}
		tag := strings.Split(f.Tag.Get("json"), ",")
		name, qualified := tag[0], t.Name()+"."+tag[0]
		if isTooNew(qualified) {
			continue
		}
		schema, err := l.derive(f.Type)
		if err != nil {
			return fmt.Errorf("%s: %w", qualified, err)
		}
		schema.Description, _, _ = strings.Cut(docs[name], "\n")
		if amend(qualified, &schema, slices.Contains(tag[1:], "omitempty")) {
			object.Required = append(object.Required, name)
		}
		object.Properties[name] = schema
	}
	return nil
}
