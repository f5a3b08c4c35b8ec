package admission

import "github.com/argocdcmp/argocd-cmp/pkg/manifest"

func updateProvider(c *change, kind, oldVersion, version string) {
	if !knownVersion(oldVersion) || !knownVersion(version) {
		return
	}
	var (
		path     manifest.Path
		allow    func(version string, spec pair)
		lastings []lasting
	)
	switch kind {
	case clusterKind:
		c.hint = "undo the change, or make it in a new cluster"
		path, allow, lastings = manifest.Keys("spec"), allowClusterChanges, clusterLastings()
	case machineTemplateKind:
		c.hint = "give the changed template a new name, and point its users at that name"
		path, allow, lastings = manifest.Keys("spec", "template", "spec"), allowMachineChanges, machineLastings()
	default:
		return
	}
	old, _ := path.Get(c.before)
	value, _ := path.Get(c.after)
	spec := pair{webhookView(oldVersion, object(old)), webhookView(version, object(value))}

	if kind == clusterKind && spec.new["bastion"] == nil && enabled(oldVersion, object(spec.old, "bastion")) {
		c.refuse(path.Key("bastion"), "cannot be removed while it is enabled", "set enabled: false and sync, then remove it")
	}
	if oldVersion != version {
		compareAcrossVersions(c, path, lastings, oldVersion, version, spec)
		return
	}
	allow(version, spec)
	c.compare(path, spec.old, spec.new)
}

// enabled reads the switch of a bastion or load balancer, whose default changed after v1alpha7.
func enabled(version string, block map[string]any) bool {
	if version == v1alpha7 {
		return block["enabled"] == true
	}
	return block != nil && block["enabled"] != false
}

func allowMachineChanges(version string, spec pair) {
	if version == v1beta2 {
		for _, port := range spec.items("ports") {
			port.allow("allowedAddressPairs")
		}
	}
}

func allowClusterChanges(version string, spec pair) {
	spec.allow("identityRef", "bastion", "controlPlaneAvailabilityZones", "controlPlaneOmitAvailabilityZone")
	if text(spec.old, "controlPlaneEndpoint", "host") == "" {
		spec.allow("controlPlaneEndpoint")
	}
	// Everything within the managed groups may change, but they cannot be given up.
	if spec.new["managedSecurityGroups"] != nil {
		spec.allow("managedSecurityGroups")
	}
	switch version {
	case v1alpha7:
		spec.allow("cloudName", "allowAllInClusterTraffic")
	case v1beta2:
		spec.allow("primarySubnet")
	}
	for _, subnet := range spec.items("managedSubnets") {
		subnet.allow("dnsNameservers")
	}
	allowAPIServerChanges(version, spec)
	allowPinning(version, spec)
}

func allowAPIServerChanges(version string, spec pair) {
	server, floating := spec, spec.old["disableAPIServerFloatingIP"] != true
	balancer, floatingIP, fixedIP, port := "apiServerLoadBalancer", "apiServerFloatingIP", "apiServerFixedIP", "apiServerPort"
	if version == v1beta2 {
		server = spec.in("apiServer")
		floating = server.old["enableFloatingIP"] != false
		balancer, floatingIP, fixedIP, port = "managedLoadBalancer", "floatingIP", "fixedIP", "port"
	}

	if !floating && blank(server.old[fixedIP]) {
		server.allow(fixedIP)
	}
	if !floating && server.old[port] == nil {
		server.allow(port)
	}
	// The address must be the one that the load balancer has: none without floating IPs, else the one that
	// the old spec asked for, else one that only the cluster knows.
	if enabled(version, object(server.old, balancer)) {
		had, has := !blank(server.old[floatingIP]), !blank(server.new[floatingIP])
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
	spec.allowHollow("subnets")
	subnets, name := spec.items("subnets"), []string{"filter", "name"}
	if version == v1alpha7 {
		subnets, name = []pair{spec.in("subnet")}, []string{"name"}
	}
	for _, subnet := range subnets {
		// Between two filters, the webhook compares the names and nothing else.
		if subnet.old["id"] == nil && (subnet.new["id"] != nil || text(subnet.old, name...) == text(subnet.new, name...)) {
			clear(subnet.old)
			clear(subnet.new)
		}
	}
}
