package schema

import (
	"fmt"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// resource is what a CRD says about a kind apart from its schema.
type resource struct {
	// file holds the definition that is named after the kind.
	file string
	// specFile is set for a [Spec].
	specFile string
	plural   string
	// shortNames are separated by spaces.
	shortNames          string
	category            string
	clusterScoped       bool
	noStatusSubresource bool
	deprecated          bool
}

func (r resource) in(file string) resource {
	r.file = file
	return r
}

func (r resource) crd(l *loader, group, kind, version string) (*apiextensionsv1.CustomResourceDefinition, error) {
	root, err := l.expand(r.file, kind)
	if err != nil {
		return nil, fmt.Errorf("built-in schema for %s %s: %w", kind, version, err)
	}
	served := apiextensionsv1.CustomResourceDefinitionVersion{
		Name:       version,
		Served:     true,
		Storage:    true,
		Deprecated: r.deprecated,
		Schema:     &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &root},
	}
	if !r.noStatusSubresource {
		status := &apiextensionsv1.CustomResourceSubresourceStatus{}
		served.Subresources = &apiextensionsv1.CustomResourceSubresources{Status: status}
	}
	scope := apiextensionsv1.NamespaceScoped
	if r.clusterScoped {
		scope = apiextensionsv1.ClusterScoped
	}
	return &apiextensionsv1.CustomResourceDefinition{
		TypeMeta: metav1.TypeMeta{
			APIVersion: apiextensionsv1.SchemeGroupVersion.String(),
			Kind:       "CustomResourceDefinition",
		},
		ObjectMeta: metav1.ObjectMeta{Name: r.plural + "." + group},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: group,
			Scope: scope,
			Names: apiextensionsv1.CustomResourceDefinitionNames{
				Kind:       kind,
				ListKind:   kind + "List",
				Singular:   strings.ToLower(kind),
				Plural:     r.plural,
				ShortNames: strings.Fields(r.shortNames),
				Categories: strings.Fields(r.category),
			},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{served},
		},
	}, nil
}
