package schema

import (
	"bytes"
	"embed"
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

//go:embed api openstack-sync
var files embed.FS

// API is one version of a kind with a built-in schema.
type API struct {
	Group, Kind, Version string
	// Release names the upstream release that the schema describes, as messages show it.
	Release string
	// file holds the definition that is named after the kind.
	file  string
	Shape Shape
	// SpecFile is set for a sync plugin, whose Schema allows any field in spec. It names the JSON Schema of spec,
	// which a repository replaces with a file of the same name.
	SpecFile string
}

// Shape is what a CRD says about a kind apart from its schema.
type Shape int

// The shapes. All but the last have a status subresource.
const (
	Namespaced Shape = iota
	ClusterScoped
	NoStatusSubresource
)

const (
	openStack = "infrastructure.cluster.x-k8s.io"
	v1alpha7  = "provider v0.11.7"
	v1beta1   = "provider v0.14.7"
	v1beta2   = "provider v0.15.0-beta.0"

	templates        = "clustertemplate.openshift.io"
	templatesRelease = "operator commit e51f62d"
	searchRelease    = "operator commit ef6502ab"

	argoCD        = "argoproj.io"
	argoCDRelease = "Argo CD commit 37ee0097"
)

var apis = []API{
	{openStack, "OpenStackCluster", "v1alpha7", v1alpha7, "openstack/v1alpha7", Namespaced, ""},
	{openStack, "OpenStackCluster", "v1beta1", v1beta1, "openstack/v1beta1", Namespaced, ""},
	{openStack, "OpenStackCluster", "v1beta2", v1beta2, "openstack/v1beta2", Namespaced, ""},
	{openStack, "OpenStackClusterTemplate", "v1alpha7", v1alpha7, "openstack/v1alpha7", NoStatusSubresource, ""},
	{openStack, "OpenStackClusterTemplate", "v1beta1", v1beta1, "openstack/v1beta1", NoStatusSubresource, ""},
	{openStack, "OpenStackClusterTemplate", "v1beta2", v1beta2, "openstack/v1beta2", NoStatusSubresource, ""},
	{openStack, "OpenStackMachineTemplate", "v1alpha7", v1alpha7, "openstack/v1alpha7-machine", NoStatusSubresource, ""},
	{openStack, "OpenStackMachineTemplate", "v1beta1", v1beta1, "openstack/v1beta1-machine", Namespaced, ""},
	{openStack, "OpenStackMachineTemplate", "v1beta2", v1beta2, "openstack/v1beta2-machine", Namespaced, ""},

	{templates, "ClusterTemplate", "v1alpha1", templatesRelease, "clustertemplate", ClusterScoped, ""},
	{templates, "ClusterTemplateInstance", "v1alpha1", templatesRelease, "clustertemplate", Namespaced, ""},
	{templates, "ClusterTemplateQuota", "v1alpha1", templatesRelease, "clustertemplate", Namespaced, ""},
	{templates, "ClusterTemplateSetup", "v1alpha1", templatesRelease, "clustertemplate", ClusterScoped, ""},
	{templates, "Config", "v1alpha1", templatesRelease, "clustertemplate", ClusterScoped, ""},

	{"opensearch.opster.io", "OpenSearchCluster", "v1", searchRelease, "opensearch/opster", Namespaced, ""},
	{"opensearch.org", "OpenSearchCluster", "v1", searchRelease, "opensearch/cluster", Namespaced, ""},

	{argoCD, "Application", "v1alpha1", argoCDRelease, "argocd/application", NoStatusSubresource, ""},
	{argoCD, "ApplicationSet", "v1alpha1", argoCDRelease, "argocd/set", Namespaced, ""},
	{argoCD, "AppProject", "v1alpha1", argoCDRelease, "argocd/project", NoStatusSubresource, ""},

	{"neutron.understack.rackspace.net", "NeutronRouterFlavor", "v1alpha1", "understack v0.5.0 and PR 2228",
		"sync", Namespaced, "neutron-router-flavor.schema.json"},
	{"openstack.understack.rackspace.net", "OpenstackPlaceholder", "v1alpha1", "understack v0.5.0",
		"sync", Namespaced, "openstack-placeholder.schema.json"},
}

// APIs lists the built-in APIs, the versions of a kind oldest first. The caller must not change the list.
func APIs() []API { return apis }

// Of returns the oldest version of a kind, or the zero API if the kind is not built in.
func Of(group, kind string) API {
	for _, api := range apis {
		if api.Kind == kind && api.Group == group {
			return api
		}
	}
	return API{}
}

// Schema returns the openAPIV3Schema that the kind's CRD has. The caller may change it.
func (a API) Schema() (*apiextensionsv1.JSONSchemaProps, error) {
	root, err := newLoader(files).expand(a.file, a.Kind)
	if err != nil {
		return nil, fmt.Errorf("built-in schema for %s %s: %w", a.Kind, a.Version, err)
	}
	return &root, nil
}

//go:embed openstack-sync/cloud-credentials-ref.json
var credentials []byte

// SpecJSON returns the draft 7 schema that SpecFile names, with no reference to another file.
func (a API) SpecJSON() []byte {
	text, _ := files.ReadFile("openstack-sync/" + a.SpecFile) // A test compiles each.
	return bytes.ReplaceAll(text, []byte(`{ "$ref": "cloud-credentials-ref.json" }`), bytes.TrimSpace(credentials))
}
