package openstack

// field is one setting under its name in each API version, or "" where a version lacks it. A leading ! marks a
// boolean with the opposite meaning.
type field struct {
	v1alpha7, v1beta1, v1beta2 string
	mutability                 mutability
}

type mutability int

const (
	// uncompared is for a field that may change, or whose value takes another form in another version.
	uncompared mutability = iota
	// immutable is for a value that no release lets change once it is given.
	immutable
)

// name takes a version that we do not know for v1beta1.
func (f field) name(version string) string {
	switch version {
	case v1alpha7:
		return f.v1alpha7
	case v1beta2:
		return f.v1beta2
	}
	return f.v1beta1
}

// clusterFields are relative to the spec of an OpenStackCluster.
func clusterFields() []field {
	const (
		groups     = "managedSecurityGroups."
		balancer   = "apiServerLoadBalancer"
		balancerV2 = "apiServer.managedLoadBalancer"
	)
	return []field{
		{"nodeCidr", "managedSubnets[].cidr", "managedSubnets[].cidr", immutable},
		{"dnsNameservers", "managedSubnets[].dnsNameservers", "managedSubnets[].dnsNameservers", uncompared},
		{"nodeCidr", "managedSubnets", "managedSubnets", uncompared},
		{"cloudName", "identityRef.cloudName", "identityRef.cloudName", uncompared},
		{"identityRef.kind", "", "", uncompared},
		{"networkMtu", "networkMTU", "managedNetwork.mtu", immutable},
		{"network.id", "network.id", "network.id", immutable},
		{"network.name", "network.filter.name", "network.filter.name", immutable},
		{"subnet", "subnets", "subnets", uncompared},
		{"subnet.id", "subnets[].id", "subnets[].id", immutable},
		{"subnet.name", "subnets[].filter.name", "subnets[].filter.name", immutable},
		{"router.id", "router.id", "router.id", immutable},
		{"router.name", "router.filter.name", "router.filter.name", immutable},
		{"externalNetworkId", "externalNetwork.id", "externalNetwork.id", immutable},
		{"externalNetworkId", "externalNetwork", "externalNetwork", uncompared},
		{"", "disableExternalNetwork", "!enableExternalNetwork", immutable},
		{"externalRouterIPs", "externalRouterIPs", "managedRouter.externalIPs", uncompared},
		{"allowAllInClusterTraffic", groups + "allowAllInClusterTraffic", groups + "allowAllInClusterTraffic", uncompared},
		{"", groups + "allNodesSecurityGroupRules", groups + "clusterNodesSecurityGroupRules", uncompared},
		{"bastion.instance", "bastion.spec", "bastion.spec", uncompared},
		{"disablePortSecurity", "disablePortSecurity", "!managedNetwork.enablePortSecurity", immutable},
		{"disableAPIServerFloatingIP", "disableAPIServerFloatingIP", "!apiServer.enableFloatingIP", immutable},
		{"apiServerPort", "apiServerPort", "apiServer.port", immutable},
		{"apiServerFixedIP", "apiServerFixedIP", "apiServer.fixedIP", immutable},
		{"apiServerFloatingIP", "apiServerFloatingIP", "apiServer.floatingIP", immutable},
		{balancer, balancer, balancerV2, uncompared},
		{balancer + ".allowedCidrs", balancer + ".allowedCIDRs", balancerV2 + ".allowedCIDRs", uncompared},
		{balancer + ".enabled", balancer + ".enabled", balancerV2 + ".enabled", immutable},
		{balancer + ".provider", balancer + ".provider", balancerV2 + ".provider", immutable},
		{balancer + ".additionalPorts", balancer + ".additionalPorts", balancerV2 + ".additionalPorts", immutable},
		{"controlPlaneEndpoint.host", "controlPlaneEndpoint.host", "controlPlaneEndpoint.host", immutable},
		{"tags", "tags", "tags", immutable},
	}
}

// machineFields are relative to a machine: a template's, or the bastion.
func machineFields() []field {
	const zone = "rootVolume.availabilityZone"
	return []field{
		{"cloudName", "identityRef.cloudName", "identityRef.cloudName", uncompared},
		{"identityRef.kind", "", "", uncompared},
		{"instanceID", "", "", uncompared},
		{"flavor", "flavor", "flavor.filter.name", immutable},
		{"", "flavorID", "flavor.id", immutable},
		{"image", "image.filter.name", "image.filter.name", immutable},
		{"imageUUID", "image.id", "image.id", immutable},
		{"sshKeyName", "sshKeyName", "sshKeyName", immutable},
		{"rootVolume.diskSize", "rootVolume.sizeGiB", "rootVolume.sizeGiB", immutable},
		{"rootVolume.volumeType", "rootVolume.type", "rootVolume.type", immutable},
		{zone, zone + ".name", zone + ".name", uncompared},
		{"serverGroupID", "serverGroup.id", "serverGroup.id", immutable},
		{"ports[].securityGroupFilters", "ports[].securityGroups", "ports[].securityGroups", uncompared},
		{"ports[].disablePortSecurity", "ports[].disablePortSecurity", "!ports[].enablePortSecurity", immutable},
		{"tags", "tags", "tags", immutable},
	}
}
