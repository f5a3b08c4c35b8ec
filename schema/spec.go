package schema

import (
	"bytes"
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// Spec is one version of a sync-plugin kind with a built-in JSON Schema for its spec.
type Spec struct {
	Group, Kind, Version string
	// File is the schema's file name, which a repository reuses to replace it.
	File string
	// Release names the upstream release that the schema describes, as messages show it.
	Release string
}

type specEntry struct {
	Spec
	resource
}

const (
	specDir         = "openstack-sync/"
	credentialsFile = "cloud-credentials-ref.json"
)

func specTable() []specEntry {
	return []specEntry{
		{
			Spec{"neutron.understack.rackspace.net", "NeutronRouterFlavor", "v1alpha1",
				"neutron-router-flavor.schema.json", "understack v0.5.0 and PR 2228"},
			resource{file: "sync", plural: "neutronrouterflavors", shortNames: "nrf"},
		},
		{
			Spec{"openstack.understack.rackspace.net", "OpenstackPlaceholder", "v1alpha1",
				"openstack-placeholder.schema.json", "understack v0.5.0"},
			resource{file: "sync", plural: "openstackplaceholders", shortNames: "osph"},
		},
	}
}

// Specs lists the built-in spec schemas. It reads no file.
func Specs() []Spec {
	var specs []Spec
	for _, entry := range specTable() {
		specs = append(specs, entry.Spec)
	}
	return specs
}

// JSON returns the draft 7 schema for spec alone, with no reference to another file.
// It is nil for a Spec that [Specs] does not list.
func (s Spec) JSON() []byte {
	text, err := files.ReadFile(specDir + s.File)
	if err != nil {
		return nil
	}
	credentials, err := files.ReadFile(specDir + credentialsFile)
	if err != nil {
		return nil
	}
	return bytes.ReplaceAll(text, []byte(`{ "$ref": "`+credentialsFile+`" }`), bytes.TrimSpace(credentials))
}

// CRD returns a definition for all of the object but the inside of spec, where it allows any field.
// The caller may change it.
func (s Spec) CRD() (*apiextensionsv1.CustomResourceDefinition, error) {
	for _, entry := range specTable() {
		if entry.Group == s.Group && entry.Kind == s.Kind && entry.Version == s.Version {
			return entry.crd(newLoader(files), s.Group, s.Kind, s.Version)
		}
	}
	return nil, fmt.Errorf("no built-in spec schema for %s in %s/%s", s.Kind, s.Group, s.Version)
}
