package admission

import (
	"reflect"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// lasting is one value that no release lets change, under its names in v1alpha7, v1beta1 and v1beta2.
// A 0 in a name is the first item of a list.
type lasting [3]string

func clusterLastings() []lasting {
	return []lasting{
		{"nodeCidr", "managedSubnets.0.cidr", "managedSubnets.0.cidr"},
		{"networkMtu", "networkMTU", "managedNetwork.mtu"},
		{"network.id", "network.id", "network.id"},
		{"network.name", "network.filter.name", "network.filter.name"},
		{"subnet.id", "subnets.0.id", "subnets.0.id"},
		{"subnet.name", "subnets.0.filter.name", "subnets.0.filter.name"},
		{"router.id", "router.id", "router.id"},
		{"router.name", "router.filter.name", "router.filter.name"},
		{"externalNetworkId", "externalNetwork.id", "externalNetwork.id"},
		{"apiServerPort", "apiServerPort", "apiServer.port"},
		{"apiServerFixedIP", "apiServerFixedIP", "apiServer.fixedIP"},
		{"apiServerFloatingIP", "apiServerFloatingIP", "apiServer.floatingIP"},
		{"apiServerLoadBalancer.provider", "apiServerLoadBalancer.provider", "apiServer.managedLoadBalancer.provider"},
		{"apiServerLoadBalancer.additionalPorts", "apiServerLoadBalancer.additionalPorts", "apiServer.managedLoadBalancer.additionalPorts"},
		{"controlPlaneEndpoint.host", "controlPlaneEndpoint.host", "controlPlaneEndpoint.host"},
		{"tags", "tags", "tags"},
	}
}

func machineLastings() []lasting {
	return []lasting{
		{"flavor", "flavor", "flavor.filter.name"},
		{"flavorID", "flavorID", "flavor.id"},
		{"image", "image.filter.name", "image.filter.name"},
		{"imageUUID", "image.id", "image.id"},
		{"sshKeyName", "sshKeyName", "sshKeyName"},
		{"rootVolume.diskSize", "rootVolume.sizeGiB", "rootVolume.sizeGiB"},
		{"rootVolume.volumeType", "rootVolume.type", "rootVolume.type"},
		{"serverGroupID", "serverGroup.id", "serverGroup.id"},
		{"tags", "tags", "tags"},
	}
}

func (l lasting) path(version string) manifest.Path {
	var path manifest.Path
	for step := range strings.SplitSeq(l[slices.Index([]string{v1alpha7, v1beta1, v1beta2}, version)], ".") {
		if step == "0" {
			path = path.Index(0)
		} else {
			path = path.Key(step)
		}
	}
	return path
}

// compareAcrossVersions refuses only a value that both sides give. What an absent one converts to depends on
// the release that the cluster runs.
func compareAcrossVersions(c *change, root manifest.Path, values []lasting, oldVersion, version string, spec pair) {
	for _, l := range values {
		old, _ := l.path(oldVersion).Get(spec.old)
		value, _ := l.path(version).Get(spec.new)
		if blank(old) || blank(value) || reflect.DeepEqual(old, value) {
			continue
		}
		was := slices.Concat(root, l.path(oldVersion)).String()
		c.refuse(slices.Concat(root, l.path(version)), "cannot change once the object exists, and differs from "+was+" in "+oldVersion, c.hint)
	}
}
