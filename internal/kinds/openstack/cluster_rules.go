package openstack

import (
	"net/netip"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

const (
	balancerField   = "apiServerLoadBalancer"
	allowlistField  = balancerField + ".allowedCIDRs"
	floatingIPField = "apiServerFloatingIP"
	fixedIPField    = "apiServerFixedIP"
	noFloatingField = "disableAPIServerFloatingIP"
	hostField       = "controlPlaneEndpoint.host"
	cidrField       = "managedSubnets[].cidr"
)

// isManagedElsewhere tells whether the provider leaves an OpenStackCluster to another tool.
func isManagedElsewhere(cluster manifest.Object) bool {
	return tree.Get(cluster.Data, "metadata", "annotations", "cluster.x-k8s.io/managed-by") != nil
}

// cluster finds what keeps the provider from building an OpenStackCluster as it is written.
func (s spec) cluster() {
	if isManagedElsewhere(s.object) {
		return
	}
	s.ignoredFields()
	s.network()
	s.loadBalancer()
	s.securityGroups()
	s.tags()
	if s.enables("bastion") {
		s.within(s.at("bastion.spec"), machineFields()).machine()
	}
}

func (s spec) ignoredFields() {
	managed, balanced, floating := s.has("managedSubnets"), s.enables(balancerField), !s.isOn(noFloatingField)
	const isOpen, oneNetwork = ", so anyone can reach the API server", "keep either that or this"
	port, hasPort := tree.Int(s.get("controlPlaneEndpoint.port"))
	ownPort, _ := tree.Int(s.get("apiServerPort"))
	for _, rule := range []struct {
		field        string
		isIgnored    bool
		reason, hint string
	}{
		{allowlistField, balanced && s.text(balancerField+".provider") == "ovn",
			"with the provider ovn" + isOpen, "use the provider amphora, or limit access outside the load balancer"},
		{allowlistField, !balanced && floating,
			"without a load balancer" + isOpen, "enable the load balancer, or limit access in another way"},
		{balancerField + ".subnets", balanced && !s.has(balancerField+".network"),
			"without the load balancer's network", "name that network too"},
		{floatingIPField, !floating, "while the API server's floating IP is turned off", "remove one of the two"},
		{fixedIPField, !balanced && floating && !s.has(hostField),
			"without a load balancer, unless the floating IP is turned off", "remove it, or turn the floating IP off"},
		{"apiServerPort", s.has(hostField) && hasPort && port != ownPort,
			"since controlPlaneEndpoint has another port", "give both the same port"},
		{"network", managed, "since the provider makes a network for the managed subnet", oneNetwork},
		{"subnets", managed, "since the provider makes a managed subnet", oneNetwork},
		{"networkMTU", !managed, "for a network that exists already", "set the MTU on that network"},
		{"externalRouterIPs", !managed, "for a network that exists already", "set the addresses on its router"},
	} {
		if rule.isIgnored && s.has(rule.field) {
			s.warn(finding.IgnoredField, s.at(rule.field), "is ignored "+rule.reason, rule.hint)
		}
	}
}

// managedSubnet returns the subnet that the provider is to make, if there is one and it parses.
func (s spec) managedSubnet() (netip.Prefix, bool) {
	subnet, err := netip.ParsePrefix(s.text(cidrField))
	return subnet.Masked(), err == nil
}

// pool is a range of addresses, with both its ends.
type pool struct {
	at         tree.Node
	start, end netip.Addr
}

// pools returns the allocation pools whose ends parse.
func (s spec) pools() []pool {
	var pools []pool
	for _, item := range s.items("managedSubnets[].allocationPools") {
		start, startErr := netip.ParseAddr(item.Text("start"))
		end, endErr := netip.ParseAddr(item.Text("end"))
		if startErr == nil && endErr == nil {
			pools = append(pools, pool{item, start, end})
		}
	}
	return pools
}

func (p pool) overlaps(other pool) bool { return !p.end.Less(other.start) && !other.end.Less(p.start) }

func (s spec) network() {
	if !s.has("managedSubnets") && !s.has("network") && !s.has("subnets") {
		s.never(s.at("managedSubnets"), "is missing, and so are network and subnets, so the cluster never becomes ready",
			"give one of them before the first sync, since none can be added later")
	}
	servers := map[string]bool{}
	for _, server := range s.items("managedSubnets[].dnsNameservers") {
		if servers[tree.Text(server.Value)] {
			s.never(server, "repeats a name server, which Neutron refuses", "remove it")
		}
		servers[tree.Text(server.Value)] = true
	}
	subnet, isManaged := s.managedSubnet()
	if !isManaged {
		return
	}
	if !subnet.Addr().Is4() {
		s.never(s.at(cidrField), "is not IPv4, and the provider makes only IPv4 subnets",
			"make the subnet yourself, and name it in place of a managed one")
		return
	}
	pools, gateway := s.pools(), subnet.Addr().Next()
	for i, p := range pools {
		switch {
		case p.end.Less(p.start):
			s.never(p.at, "ends before it starts, which Neutron refuses", "swap start and end")
		case p.overlaps(pool{start: subnet.Addr(), end: gateway}):
			s.never(p.at, "holds the address of the subnet's gateway, which Neutron refuses",
				"start the pool after the subnet's first host address")
		case slices.ContainsFunc(pools[:i], p.overlaps):
			s.never(p.at, "overlaps an earlier pool, which Neutron refuses", "join the two")
		}
	}
}

func (s spec) loadBalancer() {
	if !s.enables(balancerField) {
		return
	}
	hasOwnNetwork := s.has(balancerField + ".network")
	for _, subnet := range s.items(balancerField + ".subnets") {
		if hasOwnNetwork && !subnet.Has("id") {
			s.never(subnet, "has no id, and the provider finds a load balancer's subnet by nothing else",
				"give the subnet's id before the first sync, since this field cannot change")
		}
	}
	for _, item := range s.items(balancerField + ".additionalPorts") {
		if port, isNumber := tree.Int(item.Value); isNumber && (port < 1 || port > 65535) {
			s.never(item, "is no port, so Octavia refuses its listener", "use a number from 1 to 65535")
		}
	}
	subnet, isManaged := s.managedSubnet()
	if address, err := netip.ParseAddr(s.text(fixedIPField)); err == nil && isManaged && !hasOwnNetwork &&
		!subnet.Contains(address) {
		s.never(s.at(fixedIPField), "lies outside the managed subnet, so Octavia refuses the load balancer",
			"choose an address within its cidr")
	}
	if host := s.text(hostField); isAddress(host) && isAddress(s.endpointHost()) && host != s.endpointHost() {
		s.never(s.at(hostField), "is not the address that the load balancer is to have", "give the same address, or none")
	}
}

// endpointHost returns the host that the provider writes into controlPlaneEndpoint, or "" if Git does not decide it.
func (s spec) endpointHost() string {
	if s.isOn(noFloatingField) {
		return s.text(fixedIPField)
	}
	return s.text(floatingIPField)
}

// lacksEndpoint tells whether nothing gives the API server an address.
func (s spec) lacksEndpoint() bool {
	return !s.enables(balancerField) && s.isOn(noFloatingField) && !s.has(fixedIPField) && !s.has(hostField)
}
