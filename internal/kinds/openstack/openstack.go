// Package openstack holds what we know about the kinds of Cluster API's OpenStack provider, and about those of the
// sync plugins, which stand for things in OpenStack itself.
package openstack

import (
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
)

const (
	providerGroup       = "infrastructure.cluster.x-k8s.io"
	clusterKind         = "OpenStackCluster"
	clusterTemplateKind = "OpenStackClusterTemplate"
	machineKind         = "OpenStackMachine"
	machineTemplateKind = "OpenStackMachineTemplate"
)

// The provider's API versions. Each stands for the release that the built-in schema describes.
const (
	v1alpha7 = "v1alpha7" // v0.11.7
	v1beta1  = "v1beta1"  // v0.14.7
	v1beta2  = "v1beta2"  // v0.15.0-beta.0
)

// Owner returns what we know about these kinds.
func Owner() kinds.Owner {
	return kinds.Owner{
		Owns:       owns,
		Create:     create,
		Update:     update,
		Renamed:    renamed,
		References: references,
		Between:    between,
		Effects: func(before, after *kinds.Set) []kinds.Effect {
			return slices.Concat(clusterEffects(before, after), runningEffects(before, after), syncEffects(before, after))
		},
		Declared: declared(),
	}
}

func owns(group string) bool { return group == providerGroup || IsSyncPlugin(group) }

// IsSyncPlugin tells whether an API group is one of the OpenStack sync operator's.
func IsSyncPlugin(group string) bool { return strings.HasSuffix(group, ".understack.rackspace.net") }

func versions() []string { return []string{v1alpha7, v1beta1, v1beta2} }
