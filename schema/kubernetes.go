package schema

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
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

var atomic = []string{
	"ConfigMapKeySelector", "LabelSelector", "LocalObjectReference", "NodeSelector", "NodeSelectorTerm",
	"ObjectFieldSelector", "ResourceFieldSelector", "SecretKeySelector",
}

// tooNew are the fields that came to Kubernetes after the OpenSearch operator's CRDs were generated.
var tooNew = []string{
	"EnvVarSource.fileKeyRef", "VolumeProjection.podCertificate", "EmptyDirVolumeSource.mode",
	"ConfigMapVolumeSource.defaultUser", "ProjectedVolumeSource.defaultUser", "SecretVolumeSource.defaultUser",
	"ClusterTrustBundleProjection.user", "DownwardAPIVolumeFile.user",
	"KeyToPath.user", "ServiceAccountTokenProjection.user",
}

func (l *loader) derive(t reflect.Type) (props, error) {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[resource.Quantity]():
		return l.expand(commonFile, "quantity")
	case kind == reflect.Pointer:
		return l.derive(t.Elem())
	case kind == reflect.Bool:
		return props{Type: "boolean"}, nil
	case kind == reflect.Map:
		values, err := l.derive(t.Elem())
		return mapOf(values), err
	case kind == reflect.Slice:
		items, err := l.derive(t.Elem())
		list, _ := listOf("atomic", items) // It knows that type of list.
		return list, err
	case kind == reflect.Struct:
		object := props{Type: "object", Properties: map[string]props{}}
		err := l.deriveFields(&object, t)
		return object, err
	}
	return l.expand(commonFile, t.Kind().String())
}

func (l *loader) deriveFields(object *props, t reflect.Type) error {
	if slices.Contains(atomic, t.Name()) {
		object.XMapType = new("atomic")
	}
	docs := DocsOf(t)
	for f := range t.Fields() {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		if f.Anonymous {
			if err := l.deriveFields(object, f.Type); err != nil {
				return err
			}
			continue
		}
		qualified := t.Name() + "." + name
		if slices.Contains(tooNew, qualified) {
			continue
		}
		schema, err := l.derive(f.Type)
		if err != nil {
			return fmt.Errorf("%s: %w", qualified, err)
		}
		schema.Description, _, _ = strings.Cut(docs[name], "\n")
		switch qualified {
		case "LocalObjectReference.name":
			schema.Default = &apiextensionsv1.JSON{Raw: []byte(`""`)}
		case "ResourceRequirements.claims":
			schema.XListType, schema.XListMapKeys = new("map"), []string{"name"}
		}
		if !strings.Contains(options, "omitempty") && qualified != "ProjectedVolumeSource.sources" {
			object.Required = append(object.Required, name)
		}
		object.Properties[name] = schema
	}
	return nil
}

// DocsOf returns the descriptions of a Kubernetes type's fields, and its own under "".
func DocsOf(t reflect.Type) map[string]string {
	if documented, ok := reflect.Zero(t).Interface().(interface{ SwaggerDoc() map[string]string }); ok {
		return documented.SwaggerDoc()
	}
	return nil
}
