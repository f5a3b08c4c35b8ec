package catalog

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"sync"

	kinds "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/kubernetes"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/openstack"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/owners"
	"github.com/argocdcmp/argocd-cmp/schema"
)

// KubernetesLabel names the linked k8s.io/api. A test compares it with go.mod.
const KubernetesLabel = typesLabel + "Kubernetes 1.37"

const (
	schemaLabel = "built-in schema, "
	typesLabel  = "built-in types, "
)

// stopsSyncs tells whether a built-in schema may fail a render. The list must not grow: a newer sidecar would then
// stop syncs that work.
func stopsSyncs(group, kind string) bool {
	return kind == "OpenStackCluster" || kind == "OpenStackMachineTemplate" || kind == "OpenSearchCluster" ||
		group == "clustertemplate.openshift.io" || openstack.IsSyncPlugin(group)
}

// builtinOffers has the built-in schemas, and the kinds whose owners give Go types for them. All catalogs share it,
// so that `cmp check` compiles each schema once.
var builtinOffers = sync.OnceValue(func() []offer {
	var offers []offer
	for _, api := range schema.APIs() {
		load := sync.OnceValues(func() (API, error) {
			props, err := api.Schema()
			if err != nil {
				return API{}, err
			}
			crd := &CRD{props: props, HasStatus: api.Shape != schema.NoStatusSubresource}
			crd.ClusterScoped = api.Shape == schema.ClusterScoped
			if err := crd.compile(); err != nil {
				return API{}, fmt.Errorf("built-in schema for %s %s: %w", api.Kind, api.Version, err)
			}
			return API{CRD: crd}, nil
		})
		offers = append(offers, offer{
			GroupVersionKind: kinds.GroupVersionKind{Group: api.Group, Version: api.Version, Kind: api.Kind},
			label:            schemaLabel + api.Release, advisory: !stopsSyncs(api.Group, api.Kind),
			envelope: api.SpecFile != "", load: load,
		})
	}
	for _, owner := range owners.All() {
		if owner.Types == nil {
			continue
		}
		for _, t := range owner.Types() {
			offers = append(offers, typeOffer(t.GroupVersionKind, t.Go, typesLabel+t.Release))
		}
	}
	return offers
})

// kubernetesOffers holds Kubernetes' own kinds by folded name.
var kubernetesOffers = sync.OnceValue(func() map[string][]offer {
	offers := map[string][]offer{}
	for gvk, t := range kubernetes.Types() {
		offers[fold(gvk.Kind)] = append(offers[fold(gvk.Kind)], typeOffer(gvk, t, KubernetesLabel))
	}
	for _, list := range offers {
		slices.SortFunc(list, func(a, b offer) int {
			return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Version, b.Version))
		})
	}
	return offers
})

func typeOffer(gvk kinds.GroupVersionKind, t reflect.Type, label string) offer {
	load := func() (API, error) { return API{Type: t}, nil }
	return offer{GroupVersionKind: gvk, label: label, advisory: true, load: load}
}

var builtinSpecs = sync.OnceValue(func() map[kinds.GroupVersionKind]specFile {
	files := map[kinds.GroupVersionKind]specFile{}
	for _, api := range schema.APIs() {
		if api.SpecFile == "" {
			continue
		}
		files[kinds.GroupVersionKind{Group: api.Group, Version: api.Version, Kind: api.Kind}] = specFile{
			load: sync.OnceValues(func() (Spec, error) {
				compiled, err := compileJSON(nil, api.SpecFile, api.SpecJSON())
				if err != nil {
					return Spec{}, err
				}
				compiled.forms = compiled.Root.OneOf
				return Spec{Label: schemaLabel + api.Release, FileName: api.SpecFile, JSONSchema: compiled}, nil
			}),
		}
	}
	return files
})

// credentials is the schema of the spec.cloudCredentialsRef that every sync plugin requires.
var credentials = sync.OnceValues(func() (*Spec, error) {
	// Every built-in spec has the same one, and this is the quickest to compile.
	placeholder := kinds.FromAPIVersionAndKind("openstack.understack.rackspace.net/v1alpha1", "OpenstackPlaceholder")
	spec, err := builtinSpecs()[placeholder].load()
	if err != nil {
		return nil, err
	}
	return &Spec{Label: spec.Label, JSONSchema: newJSONSchema(spec.Property(CredentialsField))}, nil
})
