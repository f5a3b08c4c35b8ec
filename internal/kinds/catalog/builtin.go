package catalog

import (
	"fmt"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	kinds "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/openstack"
	"github.com/argocdcmp/argocd-cmp/schema"
)

func builtinLabel(release string) string { return "built-in schema, " + release }

// stopsSyncs tells whether a built-in schema may fail a render. The list must not grow: a newer sidecar would then
// stop syncs that work.
func stopsSyncs(group, kind string) bool {
	return kind == "OpenStackCluster" || kind == "OpenStackMachineTemplate" || kind == "OpenSearchCluster" ||
		group == "clustertemplate.openshift.io" || openstack.IsSyncPlugin(group)
}

// builtinOffers is shared by all catalogs, so that `cmp check` compiles each schema once.
var builtinOffers = sync.OnceValue(func() []offer {
	var offers []offer
	add := func(group, version, kind, release string, define func() (*apiextensionsv1.CustomResourceDefinition, error)) {
		label, advisory := builtinLabel(release), !stopsSyncs(group, kind)
		offers = append(offers, offer{
			GroupVersionKind: kinds.GroupVersionKind{Group: group, Version: version, Kind: kind},
			label:            label,
			advisory:         advisory,
			load: sync.OnceValues(func() (*API, error) {
				definition, err := define()
				if err != nil {
					return nil, err
				}
				crd, err := compileCRD(definition.Spec.Versions[0], definition.Spec.Scope)
				if err != nil {
					return nil, fmt.Errorf("%s, for %s %s: %w", label, kind, version, err)
				}
				return &API{Label: label, CRD: crd, Advisory: advisory}, nil
			}),
		})
	}
	for _, api := range schema.APIs() {
		add(api.Group, api.Version, api.Kind, api.Release, api.CRD)
	}
	for _, spec := range schema.Specs() {
		add(spec.Group, spec.Version, spec.Kind, spec.Release, spec.CRD)
		offers[len(offers)-1].envelope = true
	}
	return offers
})

var builtinSpecs = sync.OnceValue(func() map[kinds.GroupVersionKind]specFile {
	files := map[kinds.GroupVersionKind]specFile{}
	for _, spec := range schema.Specs() {
		files[kinds.GroupVersionKind{Group: spec.Group, Version: spec.Version, Kind: spec.Kind}] = specFile{
			load: sync.OnceValues(func() (*Spec, error) {
				compiled, err := compileJSON(nil, spec.File, spec.JSON())
				if err != nil {
					return nil, err
				}
				compiled.forms = compiled.Root.OneOf
				return &Spec{Label: builtinLabel(spec.Release), FileName: spec.File, JSONSchema: compiled}, nil
			}),
		}
	}
	return files
})

// Credentials returns the schema of the spec.cloudCredentialsRef that every sync plugin requires.
func Credentials() (*Spec, error) {
	// Every built-in spec has the same one, and the last is the quickest to compile.
	specs := schema.Specs()
	last := specs[len(specs)-1]
	spec, err := builtinSpecs()[kinds.GroupVersionKind{Group: last.Group, Version: last.Version, Kind: last.Kind}].load()
	if err != nil {
		return nil, err
	}
	return &Spec{Label: spec.Label, JSONSchema: newJSONSchema(spec.Property(CredentialsField))}, nil
}
