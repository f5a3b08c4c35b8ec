package schema

import (
	"embed"
	"fmt"
	"slices"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

//go:embed api openstack-sync
var files embed.FS

// API is one version of a kind with a built-in schema for the whole object.
type API struct {
	Group, Kind, Version string
	// Release names the upstream release that the schema describes, as messages show it.
	Release string
}

type apiEntry struct {
	API
	resource
}

var apiTable = sync.OnceValue(func() []apiEntry {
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
	cluster := resource{plural: "openstackclusters", shortNames: "osc", category: "cluster-api"}
	machine := resource{plural: "openstackmachinetemplates", shortNames: "osmt", category: "cluster-api"}
	search := resource{plural: "opensearchclusters", shortNames: "os opensearch"}
	template := resource{plural: "openstackclustertemplates", shortNames: "osct", category: "cluster-api"}
	template.noStatusSubresource = true
	oldCluster, oldTemplate, oldMachine := cluster, template, machine
	oldCluster.deprecated, oldTemplate.deprecated = true, true
	oldMachine.deprecated, oldMachine.noStatusSubresource = true, true

	return []apiEntry{
		{API{openStack, "OpenStackCluster", "v1alpha7", v1alpha7}, oldCluster.in("openstack/v1alpha7")},
		{API{openStack, "OpenStackCluster", "v1beta1", v1beta1}, cluster.in("openstack/v1beta1")},
		{API{openStack, "OpenStackCluster", "v1beta2", v1beta2}, cluster.in("openstack/v1beta2")},
		{API{openStack, "OpenStackClusterTemplate", "v1alpha7", v1alpha7}, oldTemplate.in("openstack/v1alpha7")},
		{API{openStack, "OpenStackClusterTemplate", "v1beta1", v1beta1}, template.in("openstack/v1beta1")},
		{API{openStack, "OpenStackClusterTemplate", "v1beta2", v1beta2}, template.in("openstack/v1beta2")},
		{API{openStack, "OpenStackMachineTemplate", "v1alpha7", v1alpha7}, oldMachine.in("openstack/v1alpha7-machine")},
		{API{openStack, "OpenStackMachineTemplate", "v1beta1", v1beta1}, machine.in("openstack/v1beta1-machine")},
		{API{openStack, "OpenStackMachineTemplate", "v1beta2", v1beta2}, machine.in("openstack/v1beta2-machine")},

		{API{templates, "ClusterTemplate", "v1alpha1", templatesRelease},
			resource{file: "clustertemplate", plural: "clustertemplates", shortNames: "ct cts", clusterScoped: true}},
		{API{templates, "ClusterTemplateInstance", "v1alpha1", templatesRelease},
			resource{file: "clustertemplate", plural: "clustertemplateinstances", shortNames: "cti ctis"}},
		{API{templates, "ClusterTemplateQuota", "v1alpha1", templatesRelease},
			resource{file: "clustertemplate", plural: "clustertemplatequotas", shortNames: "ctq ctqs"}},
		{API{templates, "ClusterTemplateSetup", "v1alpha1", templatesRelease},
			resource{file: "clustertemplate", plural: "clustertemplatesetup", shortNames: "ctsetup", clusterScoped: true}},
		{API{templates, "Config", "v1alpha1", templatesRelease},
			resource{file: "clustertemplate", plural: "config", shortNames: "ctconfig clustertemplateconfig",
				clusterScoped: true}},

		{API{"opensearch.opster.io", "OpenSearchCluster", "v1", searchRelease}, search.in("opensearch/opster")},
		{API{"opensearch.org", "OpenSearchCluster", "v1", searchRelease}, search.in("opensearch/cluster")},

		{API{argoCD, "Application", "v1alpha1", argoCDRelease},
			resource{file: "argocd/application", plural: "applications", shortNames: "app apps", noStatusSubresource: true}},
		{API{argoCD, "ApplicationSet", "v1alpha1", argoCDRelease},
			resource{file: "argocd/set", plural: "applicationsets", shortNames: "appset appsets"}},
		{API{argoCD, "AppProject", "v1alpha1", argoCDRelease},
			resource{file: "argocd/project", plural: "appprojects", shortNames: "appproj appprojs", noStatusSubresource: true}},

		{API{"neutron.understack.rackspace.net", "NeutronRouterFlavor", "v1alpha1", "understack v0.5.0 and PR 2228"},
			resource{file: "sync", specFile: "neutron-router-flavor.schema.json", plural: "neutronrouterflavors",
				shortNames: "nrf"}},
		{API{"openstack.understack.rackspace.net", "OpenstackPlaceholder", "v1alpha1", "understack v0.5.0"},
			resource{file: "sync", specFile: "openstack-placeholder.schema.json", plural: "openstackplaceholders",
				shortNames: "osph"}},
	}
})

// APIs lists the built-in APIs, the versions of a kind oldest first. It reads no file.
func APIs() []API {
	var apis []API
	for _, entry := range apiTable() {
		if entry.specFile == "" {
			apis = append(apis, entry.API)
		}
	}
	return apis
}

// ClusterScoped tells whether a kind has a built-in schema, and no namespace.
func ClusterScoped(group, kind string) bool {
	return slices.ContainsFunc(apiTable(), func(e apiEntry) bool {
		return e.clusterScoped && e.Group == group && e.Kind == kind
	})
}

// CRD returns a definition that serves this one version, fully expanded. The caller may change it.
func (a API) CRD() (*apiextensionsv1.CustomResourceDefinition, error) {
	for _, entry := range apiTable() {
		if entry.Group == a.Group && entry.Kind == a.Kind && entry.Version == a.Version {
			return entry.crd(newLoader(files), a.Group, a.Kind, a.Version)
		}
	}
	return nil, fmt.Errorf("no built-in schema for %s in %s/%s", a.Kind, a.Group, a.Version)
}
