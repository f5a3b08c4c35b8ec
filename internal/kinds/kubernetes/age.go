package kubernetes

import (
	"reflect"
	"strings"
	"sync"

	openapi "github.com/google/gnostic-models/openapiv2"
	"google.golang.org/protobuf/proto"
	"k8s.io/apimachinery/pkg/util/version"
	"sigs.k8s.io/kustomize/kyaml/openapi/kubernetesapi/v1_21_2"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/kubernetes/apiserver"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// oldDefinitions holds the OpenAPI definitions of Kubernetes 1.21, which kustomize carries, by their names.
var oldDefinitions = sync.OnceValue(func() map[string]*openapi.Schema {
	var document openapi.Document
	// A test checks that the asset decodes. If it did not, no field would count as old.
	_ = proto.Unmarshal(v1_21_2.MustAsset(v1_21_2.AssetNames()[0]), &document)
	definitions := map[string]*openapi.Schema{}
	for _, named := range document.GetDefinitions().GetAdditionalProperties() {
		definitions[named.GetName()] = named.GetValue()
	}
	return definitions
})

// SurelyKnows tells whether a cluster of that release has a field of the Go type t. A cluster refuses a wrong type
// only in a field that it knows, and drops the others. The release is nil if it is not known.
func SurelyKnows(t reflect.Type, path manifest.Path, release *version.Version) bool {
	if release != nil && release.AtLeast(apiserver.Linked()) {
		return true
	}
	named, hasName := reflect.Zero(t).Interface().(interface{ OpenAPIModelName() string })
	if !hasName || release != nil && release.LessThan(version.MajorMinor(1, 21)) {
		return false
	}
	// These fields of the stable version are those of its last beta.
	name := strings.Replace(named.OpenAPIModelName(), ".autoscaling.v2.", ".autoscaling.v2beta2.", 1)
	definition := oldDefinitions()[name]
	for _, step := range path {
		definition = below(definition, step)
	}
	return definition != nil
}

// IsNewerThanLinked tells whether a cluster of that release may have fields that the linked types lack.
func IsNewerThanLinked(release *version.Version) bool {
	return release != nil && release.AtLeast(apiserver.Linked().AddMinor(1))
}

// below returns the definition of a field or an item, or nil.
func below(definition *openapi.Schema, step manifest.Step) *openapi.Schema {
	if name, isReference := strings.CutPrefix(definition.GetXRef(), "#/definitions/"); isReference {
		definition = oldDefinitions()[name]
	}
	if items := definition.GetItems().GetSchema(); step.IsIndex && len(items) > 0 {
		return items[0]
	}
	for _, property := range definition.GetProperties().GetAdditionalProperties() {
		if property.GetName() == step.Key {
			return property.GetValue()
		}
	}
	return definition.GetAdditionalProperties().GetSchema()
}
