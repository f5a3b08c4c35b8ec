package schema

import (
	"embed"
	"fmt"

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

const (
	openStackGroup = "infrastructure.cluster.x-k8s.io"

	providerV1alpha7 = "provider v0.11.7"
	providerV1beta1  = "provider v0.14.7"
	providerV1beta2  = "provider v0.15.0-beta.0"
)

func apiTable() []apiEntry {
	clusterAPI := []string{"cluster-api"}
	cluster := resource{plural: "openstackclusters", shortNames: []string{"osc"}, categories: clusterAPI}
	machine := resource{plural: "openstackmachinetemplates", shortNames: []string{"osmt"}, categories: clusterAPI}
	return []apiEntry{
		{API{openStackGroup, "OpenStackCluster", "v1beta1", providerV1beta1}, cluster.in("openstack/v1beta1")},
		{API{openStackGroup, "OpenStackMachineTemplate", "v1beta1", providerV1beta1}, machine.in("openstack/v1beta1-machine")},
	}
}

// APIs lists the built-in APIs, the versions of a kind oldest first. It reads no file.
func APIs() []API {
	var apis []API
	for _, entry := range apiTable() {
		apis = append(apis, entry.API)
	}
	return apis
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
