package openstack

import (
	"encoding/binary"
	"fmt"
	"maps"
	"net/netip"
	"reflect"
	"regexp"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/clusterapi"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// site is a Cluster with its OpenStackCluster and its machines.
type site struct {
	clusterapi.Cluster
	spec   spec
	groups []clusterapi.Group
}

// siteFaults finds what is wrong between each cluster and its machines.
func siteFaults(set *kinds.Set) []finding.Finding {
	clusters := ownClusters(set)
	if len(clusters) == 0 {
		return nil
	}
	groups := map[*kinds.Member][]clusterapi.Group{}
	for _, machines := range clusterapi.MachinesOf(set) {
		groups[machines.Cluster] = slices.DeleteFunc(machines.Groups, func(g clusterapi.Group) bool {
			return g.Template == nil || !g.Template.Is(providerGroup, machineTemplateKind) ||
				!knownVersion(g.Template.Ref().Version())
		})
	}
	var findings []finding.Finding
	for _, cluster := range clusters {
		s := site{Cluster: cluster, spec: clusterSpecOf(cluster.Derived().Object), groups: groups[cluster.Member]}
		s.endpoint()
		s.room()
		for _, fault := range *s.spec.faults {
			if cluster.IsTopology() {
				findings = append(findings, attach(cluster.Member, cluster.Infrastructure, fault))
			} else {
				findings = append(findings, cluster.Infrastructure.Attach(fault))
			}
		}
		for _, g := range s.groups {
			findings = append(findings, s.groupFaults(set, g)...)
		}
	}
	return kinds.Distinct(findings)
}

// endpoint passes over a cluster without control plane machines: a hosted control plane fills in the address itself.
func (s site) endpoint() {
	hasMachines := slices.ContainsFunc(s.groups, func(g clusterapi.Group) bool { return g.ControlPlane })
	if hasMachines && s.spec.lacksEndpoint() && !isManagedElsewhere(s.spec.object) {
		s.spec.never(s.spec.path(noFloatingField), "leaves the API server without an address, so the cluster is never ready",
			"enable the load balancer, or give a fixed IP or a controlPlaneEndpoint")
	}
}

// room counts only the addresses that are sure to be needed. DHCP and a load balancer's own machines may take more.
func (s site) room() {
	subnet, isManaged := s.spec.managedSubnet()
	if !isManaged || !subnet.Addr().Is4() || subnet.Bits() < 8 {
		return
	}
	// The network's own address, the gateway's and the broadcast address are not given out.
	free := max(0, 1<<(32-subnet.Bits())-3)
	if pools := s.spec.pools(); len(pools) > 0 {
		free = 0
		for _, p := range pools {
			free += max(0, asNumber(p.end)-asNumber(p.start)+1)
		}
	}
	needed := 0
	for _, g := range s.groups {
		needed += g.Min * len(machineSpecOf(g.Template.Object).portsOnClusterNetwork())
	}
	if s.spec.enables("bastion") {
		needed++
	}
	if s.spec.enables(balancerField) && !s.spec.has(balancerField+".network") {
		needed++
	}
	if needed > free {
		message := fmt.Sprintf("gives %d addresses, and the cluster needs at least %d", free, needed)
		s.spec.warn(finding.AddressConflict, s.spec.path(cidrField), message,
			"run fewer machines, or choose a larger subnet before the first sync, since it cannot change")
	}
}

func asNumber(address netip.Addr) int {
	bytes := address.As16()
	return int(binary.BigEndian.Uint32(bytes[12:]))
}

// portsOnClusterNetwork returns the ports that name no network. A machine without ports has one such.
func (s spec) portsOnClusterNetwork() []spec {
	if !s.has("ports") {
		return []spec{s.within(s.path("ports").Index(0), nil)}
	}
	return slices.DeleteFunc(s.ports(), func(port spec) bool { return port.get("network") != nil })
}

func (s site) groupFaults(set *kinds.Set, g clusterapi.Group) []finding.Finding {
	machine, isInTopology := machineSpecOf(g.Template.Object), g.Member == s.Member
	if isInTopology {
		// Those that the template has without its patches are reported there.
		unpatched := machineFaults(set.Get(g.Template.ID).Object)
		*machine.faults = slices.DeleteFunc(machineFaults(g.Template.Object), func(fault finding.Finding) bool {
			return hasPath(unpatched, fault.Path)
		})
	}
	s.clusterPorts(machine)
	machine.fixedAddresses(g)
	machine.imageVersion(g)
	var findings []finding.Finding
	for _, fault := range *machine.faults {
		if isInTopology {
			fault.Path = fault.Path[len(clusterapi.InTemplate(nil)):]
			findings = append(findings, attach(s.Member, g.Template, fault))
		} else {
			findings = append(findings, g.Template.Attach(fault))
		}
	}
	return findings
}

// clusterPorts judges the ports that the provider puts on the cluster's network.
func (s site) clusterPorts(machine spec) {
	var given []any
	for _, subnet := range s.spec.items("subnets") {
		given = append(given, map[string]any{"subnet": subnet})
	}
	isInsecure := s.spec.has("managedSubnets") && s.spec.isOn("disablePortSecurity")
	hasManagedGroups := tree.Map(s.spec.get("managedSecurityGroups")) != nil || s.spec.get("managedSecurityGroups") == true
	for _, port := range machine.portsOnClusterNetwork() {
		if port.has("fixedIPs") && machine.version() != v1alpha7 && !reflect.DeepEqual(port.get("fixedIPs"), any(given)) {
			port.warn(finding.IgnoredField, port.path("fixedIPs"),
				"is ignored for a port without a network, which gets the cluster's subnets", "name the port's network too")
		}
		hasGroups := hasManagedGroups || machine.has("securityGroups") || port.has("securityGroups")
		if isInsecure && hasGroups && port.get("disablePortSecurity") == nil {
			port.never(port.root, "gets security groups on a network without port security, which Neutron refuses",
				"remove the groups, or set the port's own switch for port security")
		}
	}
}

// fixedAddresses finds an address that each of several machines asks for.
func (s spec) fixedAddresses(g clusterapi.Group) {
	if g.Max < 2 {
		return
	}
	conflict := func(path manifest.Path) {
		if !tree.Blank(tree.At(s.object.Data, path)) {
			s.warn(finding.AddressConflict, path, "is asked for by several machines, and Neutron gives it only to the first",
				"leave it out, or give each machine a group and a template of its own")
		}
	}
	for _, port := range s.ports() {
		conflict(port.path("macAddress"))
		for path := range port.items("fixedIPs") {
			if port.has("network") {
				conflict(path.Key("ipAddress"))
			}
		}
	}
}

// imageVersion compares the version of Kubernetes in an image's name with the one that its machines are to run.
func (s spec) imageVersion(g clusterapi.Group) {
	const name = "image.filter.name"
	inName := regexp.MustCompile(`(?i)(?:kube|k8s|kubernetes)[-_]?v?(1\.\d\d)(\.\d+)?\b|\bv(1\.[2-9]\d)(\.\d+)\b`)
	named := inName.FindStringSubmatch(s.text(name))
	wanted := regexp.MustCompile(`^v(1\.\d+)(\.\d+)`).FindStringSubmatch(g.Version)
	if named == nil || wanted == nil {
		return
	}
	// Where the name holds the version of something else, it may still hold the right one too.
	if slices.Contains(regexp.MustCompile(`\d+\.\d+\.\d+`).FindAllString(s.text(name), -1), wanted[1]+wanted[2]) {
		return
	}
	const hint = "change the image and the version together"
	switch minor, patch := named[1]+named[3], named[2]+named[4]; {
	case minor != wanted[1]:
		s.warn(finding.VersionSkew, s.path(name), "names another minor version of Kubernetes than "+g.Member.ID.String()+
			" asks for, and the image brings its own kubeadm and kubelet", hint)
	case patch != "":
		s.warn(finding.VersionSkew, s.path(name), "names another patch release of Kubernetes than "+g.Member.ID.String()+
			" asks for, so the nodes will not run that one", hint)
	}
}

// sharedFloatingIPs finds an address that two API servers or bastions of one cloud ask for.
func sharedFloatingIPs(set *kinds.Set) []finding.Finding {
	type claim struct{ cloud, address string }
	var findings []finding.Finding
	first := map[claim]string{}
	check := func(infrastructure, owner *kinds.Member, place func(finding.Finding) finding.Finding) {
		identities := identitiesOf(infrastructure)
		if len(identities) == 0 || !knownVersion(infrastructure.Ref().Version()) {
			return
		}
		s := clusterSpecOf(infrastructure.Object)
		isUsed := map[string]bool{floatingIPField: !s.isOn(noFloatingField), "bastion.floatingIP": s.enables("bastion")}
		for _, name := range slices.Sorted(maps.Keys(isUsed)) {
			address, err := netip.ParseAddr(s.text(name))
			if err != nil || !isUsed[name] {
				continue
			}
			key := claim{address: address.String()}
			// Only a private address can be in two clouds.
			if address.IsPrivate() {
				key.cloud = identities[0].endpoint(set)
			}
			if first[key] != "" {
				s.warn(finding.AddressConflict, s.path(name), "is also the "+first[key]+", and only one of them can have it",
					"give each a floating IP of its own")
				continue
			}
			first[key] = name + " of " + owner.ID.String()
		}
		for _, fault := range *s.faults {
			findings = append(findings, place(fault))
		}
	}
	for _, member := range set.OfKind(providerGroup, clusterKind) {
		check(member, member, member.Attach)
	}
	for _, cluster := range ownClusters(set) {
		if cluster.IsTopology() {
			check(cluster.Derived(), cluster.Member, func(fault finding.Finding) finding.Finding {
				return attach(cluster.Member, cluster.Infrastructure, fault)
			})
		}
	}
	return findings
}
