package kinds

import (
	"cmp"

	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Scopes knows which of a cluster's kinds have no namespace. The zero Scopes knows the built-in kinds.
type Scopes struct {
	// declared tells for the kind of each CRD whether it is cluster-scoped.
	declared map[groupKind]bool
}

// ScopesOf learns from the CRDs among the objects. Of two for one kind, the later holds.
func ScopesOf(objects ...[]manifest.Object) Scopes {
	declared := map[groupKind]bool{}
	for _, list := range objects {
		for _, object := range list {
			if object.Text("kind") == "CustomResourceDefinition" {
				kind := groupKind{object.Text("spec", "group"), object.Text("spec", "names", "kind")}
				declared[kind] = object.Text("spec", "scope") == "Cluster"
			}
		}
	}
	return Scopes{declared}
}

// ID returns the identity of an object that an app with that destination renders. A kind whose scope is not known
// is taken to have namespaces, as Argo CD takes it.
func (s Scopes) ID(object manifest.Object, destinationNamespace string) manifest.ID {
	ref := object.Ref()
	id := manifest.ID{Group: ref.Group(), Kind: ref.Kind, Name: ref.Name}
	builtIn := yaml.TypeMeta{APIVersion: ref.APIVersion, Kind: ref.Kind}
	if !s.declared[groupKind{id.Group, id.Kind}] && !openapi.IsCertainlyClusterScoped(builtIn) {
		id.Namespace = cmp.Or(ref.Namespace, destinationNamespace)
	}
	return id
}

// scopesOrApp lets a call of NewSet leave out the Scopes. New code passes them.
type scopesOrApp interface {
	withApps(apps []App) (Scopes, []App)
}

func (s Scopes) withApps(apps []App) (Scopes, []App) { return s, apps }
func (a App) withApps(apps []App) (Scopes, []App) {
	return ScopesOf(a.Objects), append([]App{a}, apps...)
}
