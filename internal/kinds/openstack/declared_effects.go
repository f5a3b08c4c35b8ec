package openstack

import "github.com/argocdcmp/argocd-cmp/internal/kinds"

// These fields of an OpenStackCluster have their names in all API versions.
const (
	allowlistFields = `apiServerLoadBalancer.allowedCidrs apiServerLoadBalancer.allowedCIDRs
		apiServer.managedLoadBalancer.allowedCIDRs`
	identityFields = "identityRef cloudName"
	bastionFields  = "bastion.spec bastion.instance bastion.availabilityZone"
)

func declared() []kinds.Declaration {
	return []kinds.Declaration{clusterDeclaration(), {Group: providerGroup, Kind: identityKind}}
}

func clusterDeclaration() kinds.Declaration {
	changed := []kinds.Outcome{
		{
			Fields: "managedSecurityGroups allowAllInClusterTraffic", Action: kinds.ChangeAccess,
			Summary: "changes the security group rules of the cluster NAME",
			Note:    "running machines get each new rule at once, and lose each that is no longer given",
			Unless:  hasSameRules,
		},
		{
			Fields: "bastion.floatingIP", Action: kinds.ChangeAccess,
			Summary: "changes the floating IP that the bastion of NAME asks for",
		},
		{
			Fields: identityFields, Action: kinds.ChangeAccess, Summary: "gives the cluster NAME other credentials",
			Note: "the machines that exist go on using the old ones", Unless: hasSameIdentity,
		},
		{
			Fields: "controlPlaneAvailabilityZones controlPlaneOmitAvailabilityZone", Action: kinds.NoRollout,
			Summary: "changes only the zones of future control plane machines of NAME",
			Note:    "the machines that exist stay where they are",
		},
		{
			Fields: "managedSubnets[].dnsNameservers", Action: kinds.ChangeNetwork,
			Summary: "changes the name servers of the cluster NAME", Note: "a machine gets them when it renews its lease",
		},
		{Fields: "primarySubnet", Action: kinds.ChangeNetwork, Summary: "changes the primary subnet of the cluster NAME"},
		{
			Fields: "apiServerLoadBalancer.monitor apiServer.managedLoadBalancer.monitor", Action: kinds.ChangeOpenStack,
			Summary: "changes how the load balancer of NAME checks its API servers",
		},
	}
	return kinds.Declaration{Group: providerGroup, Kind: clusterKind, Changed: changed}
}
