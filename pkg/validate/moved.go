package validate

import (
	"fmt"
	"slices"
	"strings"

	kinds "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

const providerGroup = "infrastructure.cluster.x-k8s.io"

// move gives one setting's field in v1alpha7, v1beta1 and v1beta2 of the OpenStack provider, or "" where a version
// lacks it. A leading ! marks a boolean with the opposite meaning.
type move [3]string

func providerVersions() []string { return []string{"v1alpha7", "v1beta1", "v1beta2"} }

// clusterMoves are relative to the spec of an OpenStackCluster.
func clusterMoves() []move {
	return []move{
		{"nodeCidr", "managedSubnets[].cidr", "managedSubnets[].cidr"},
		{"dnsNameservers", "managedSubnets[].dnsNameservers", "managedSubnets[].dnsNameservers"},
		{"cloudName", "identityRef.cloudName", "identityRef.cloudName"},
		{"identityRef.kind", "", ""},
		{"externalNetworkId", "externalNetwork.id", "externalNetwork.id"},
		{"subnet", "subnets", "subnets"},
		{"nodeCidr", "managedSubnets", "managedSubnets"},
		{"externalNetworkId", "externalNetwork", "externalNetwork"},
		{"allowAllInClusterTraffic", "managedSecurityGroups.allowAllInClusterTraffic", "managedSecurityGroups.allowAllInClusterTraffic"},
		{"", "managedSecurityGroups.allNodesSecurityGroupRules", "managedSecurityGroups.clusterNodesSecurityGroupRules"},
		{"bastion.instance", "bastion.spec", "bastion.spec"},
		{"networkMtu", "networkMTU", "managedNetwork.mtu"},
		{"disablePortSecurity", "disablePortSecurity", "!managedNetwork.enablePortSecurity"},
		{"", "disableExternalNetwork", "!enableExternalNetwork"},
		{"externalRouterIPs", "externalRouterIPs", "managedRouter.externalIPs"},
		{"apiServerLoadBalancer", "apiServerLoadBalancer", "apiServer.managedLoadBalancer"},
		{"disableAPIServerFloatingIP", "disableAPIServerFloatingIP", "!apiServer.enableFloatingIP"},
		{"apiServerFloatingIP", "apiServerFloatingIP", "apiServer.floatingIP"},
		{"apiServerFixedIP", "apiServerFixedIP", "apiServer.fixedIP"},
		{"apiServerPort", "apiServerPort", "apiServer.port"},
	}
}

// machineMoves are relative to a machine: a template's, or the bastion.
func machineMoves() []move {
	return []move{
		{"cloudName", "identityRef.cloudName", "identityRef.cloudName"},
		{"identityRef.kind", "", ""},
		{"instanceID", "", ""},
		{"image", "image.filter.name", "image.filter.name"},
		{"imageUUID", "image.id", "image.id"},
		{"flavor", "flavor", "flavor.filter.name"},
		{"", "flavorID", "flavor.id"},
		{"serverGroupID", "serverGroup.id", "serverGroup.id"},
		{"rootVolume.diskSize", "rootVolume.sizeGiB", "rootVolume.sizeGiB"},
		{"rootVolume.volumeType", "rootVolume.type", "rootVolume.type"},
		{"rootVolume.availabilityZone", "rootVolume.availabilityZone.name", "rootVolume.availabilityZone.name"},
		{"ports[].securityGroupFilters", "ports[].securityGroups", "ports[].securityGroups"},
		{"ports[].disablePortSecurity", "ports[].disablePortSecurity", "!ports[].enablePortSecurity"},
	}
}

// movedHint explains an unknown field, or a wrong type, that would be right in another version.
func movedHint(gvk kinds.GroupVersionKind, f fault, data map[string]any) (hint string, meant manifest.Path) {
	own := slices.Index(providerVersions(), gvk.Version)
	if gvk.Group != providerGroup || !strings.HasPrefix(gvk.Kind, "OpenStack") || own < 0 {
		return "", nil
	}
	written, base, moves := general(f.path), "spec.", clusterMoves()
	for _, machine := range []string{"spec.template.spec.", "spec.bastion.spec.", "spec.bastion.instance."} {
		if strings.HasPrefix(written, machine) {
			base, moves = machine, machineMoves()
		}
	}
	if gvk.Kind != "OpenStackCluster" && (gvk.Kind != "OpenStackMachineTemplate" || base == "spec.") {
		return "", nil
	}
	value, _ := f.path.Get(data)
	if _, isText := value.(string); f.code == codeWrongType && !isText {
		if _, isBool := value.(bool); isBool && own > 0 && written == "spec.managedSecurityGroups" {
			return "in " + gvk.Version + " write {} for true, and leave it out for false", nil
		}
		return "", nil
	}
	for _, m := range moves {
		for other, name := range m {
			from, inverse := strings.CutPrefix(name, "!")
			to, ownInverse := strings.CutPrefix(m[own], "!")
			if base+from != written || from == to {
				continue
			}
			meant = manifest.Keys(strings.Split(base+to, ".")...)
			flag, isBool := value.(bool)
			switch {
			case to == "":
				return fmt.Sprintf("%s has this field, but %s does not", providerVersions()[other], gvk.Version), nil
			case inverse != ownInverse && isBool:
				return fmt.Sprintf("in %s write %s%s: %t", gvk.Version, base, to, !flag), meant
			case inverse != ownInverse:
				return fmt.Sprintf("in %s this is %s%s, with the opposite meaning", gvk.Version, base, to), meant
			}
			return fmt.Sprintf("in %s this is %s%s", gvk.Version, base, to), meant
		}
	}
	return "", nil
}
