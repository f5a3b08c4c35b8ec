package openstack

import "github.com/argocdcmp/argocd-cmp/internal/kinds/tree"

// pair is the old and the new copy of one part of an object. Rules strike out of it what may change.
type pair struct{ old, new map[string]any }

func (p pair) in(keys ...string) pair {
	return pair{tree.Map(p.old, keys...), tree.Map(p.new, keys...)}
}

// items pairs the items of a list, unless its length has changed.
func (p pair) items(key string) []pair {
	old, items := tree.List(p.old, key), tree.List(p.new, key)
	if len(old) != len(items) {
		return nil
	}
	pairs := make([]pair, len(items))
	for i := range items {
		pairs[i] = pair{tree.Map(old[i]), tree.Map(items[i])}
	}
	return pairs
}

func (p pair) allow(keys ...string) {
	for _, key := range keys {
		delete(p.old, key)
		delete(p.new, key)
	}
}

// allowSince015 strikes out what may change from release 0.15 of the provider. Its webhook checks v1beta1 too.
func allowSince015(spec pair) {
	spec.allow("primarySubnet")
	for _, port := range spec.items("ports") {
		port.allow("allowedAddressPairs")
	}
}

func allowClusterChanges(version string, spec pair) {
	spec.allow("identityRef", "bastion", "controlPlaneAvailabilityZones", "controlPlaneOmitAvailabilityZone")
	if tree.Text(spec.old, "controlPlaneEndpoint", "host") == "" {
		spec.allow("controlPlaneEndpoint")
	}
	// Everything within the managed groups may change, but they cannot be given up.
	if spec.new["managedSecurityGroups"] != nil {
		spec.allow("managedSecurityGroups")
	}
	if version == v1alpha7 {
		spec.allow("cloudName", "allowAllInClusterTraffic")
	}
	for _, subnet := range spec.items("managedSubnets") {
		subnet.allow("dnsNameservers")
	}
	allowAPIServerChanges(version, spec)
	allowPinning(version, spec)
}

func allowAPIServerChanges(version string, spec pair) {
	server, floating := spec, spec.old["disableAPIServerFloatingIP"] != true
	balancer, floatingIP := "apiServerLoadBalancer", "apiServerFloatingIP"
	fixedIP, port := "apiServerFixedIP", "apiServerPort"
	if version == v1beta2 {
		server = spec.in("apiServer")
		floating = server.old["enableFloatingIP"] != false
		balancer, floatingIP, fixedIP, port = "managedLoadBalancer", "floatingIP", "fixedIP", "port"
	}

	if !floating && tree.Blank(server.old[fixedIP]) {
		server.allow(fixedIP)
	}
	if !floating && server.old[port] == nil {
		server.allow(port)
	}
	// The address must be the one that the load balancer has: none without floating IPs, else the one that
	// the old spec asked for, else one that only the cluster knows.
	if enabled(version, tree.Map(server.old, balancer)) {
		had, has := !tree.Blank(server.old[floatingIP]), !tree.Blank(server.new[floatingIP])
		if floating && !had && has || !floating && !has {
			server.allow(floatingIP)
		}
	}
	if version == v1alpha7 {
		server.in(balancer).allow("allowedCidrs")
	} else {
		server.in(balancer).allow("allowedCIDRs", "monitor")
	}
}

// allowPinning lets a filter give way to an ID. The webhook wants the ID that the filter found, which only the
// cluster knows.
func allowPinning(version string, spec pair) {
	network := spec.in("network")
	if network.old == nil || network.new == nil {
		return
	}
	if network.old["id"] == nil && network.new["id"] != nil {
		spec.allow("network")
	}
	if tree.Blank(spec.old["subnets"]) && tree.Blank(spec.new["subnets"]) {
		spec.allow("subnets")
	}
	subnets, name := spec.items("subnets"), []string{"filter", "name"}
	if version == v1alpha7 {
		subnets, name = []pair{spec.in("subnet")}, []string{"name"}
	}
	for _, subnet := range subnets {
		// Between two filters, the webhook compares the names and nothing else.
		sameName := tree.Text(subnet.old, name...) == tree.Text(subnet.new, name...)
		if subnet.old["id"] == nil && (subnet.new["id"] != nil || sameName) {
			clear(subnet.old)
			clear(subnet.new)
		}
	}
}
