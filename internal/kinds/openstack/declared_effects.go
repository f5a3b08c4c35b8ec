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
	unused := kinds.Harmless("", "what exists was copied from it, and a reference to it is an error")
	templates := []kinds.Outcome{kinds.Computed("template")}
	return []kinds.Declaration{
		clusterDeclaration(),
		{Group: providerGroup, Kind: clusterTemplateKind, Deleted: unused, Changed: templates},
		{Group: providerGroup, Kind: machineTemplateKind, Deleted: unused, Changed: templates},
		{Group: providerGroup, Kind: identityKind, Deleted: kinds.Computed("")},
	}
}

func clusterDeclaration() kinds.Declaration {
	const balancers = "apiServerLoadBalancer apiServer.managedLoadBalancer"
	changed := []kinds.Outcome{
		kinds.Computed(allowlistFields + " bastion.enabled " + bastionFields),
		{
			Fields: "managedSecurityGroups allowAllInClusterTraffic", Action: kinds.ChangeAccess,
			Summary: "changes the security group rules of the cluster NAME",
			Note:    "running machines get each new rule at once, and lose each that is no longer given",
		},
		{
			Fields: "bastion.floatingIP", Action: kinds.ChangeAccess,
			Summary: "changes the floating IP that the bastion of NAME asks for",
		},
		{
			Fields: identityFields, Action: kinds.ChangeAccess, Summary: "gives the cluster NAME other credentials",
			Note: "the machines that exist go on using the old ones",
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
			Fields: kinds.Under(balancers, "monitor"), Action: kinds.ChangeOpenStack,
			Summary: "changes how the load balancer of NAME checks its API servers",
		},
		// The webhook lets some of these be filled in with what the cluster has already.
		kinds.Refused(`nodeCidr dnsNameservers managedSubnets[].cidr managedSubnets[].allocationPools network subnet
			subnets router managedRouter managedNetwork networkMtu networkMTU externalRouterIPs externalNetwork
			externalNetworkId disableExternalNetwork enableExternalNetwork disablePortSecurity tags controlPlaneEndpoint
			disableAPIServerFloatingIP apiServerFloatingIP apiServerFixedIP apiServerPort` +
			kinds.Under("apiServer", "port fixedIP floatingIP enableFloatingIP") +
			kinds.Under(balancers, "enabled additionalPorts provider network subnets availabilityZone flavor")),
	}
	return kinds.Declaration{Group: providerGroup, Kind: clusterKind, Deleted: kinds.Computed(""), Changed: changed}
}
