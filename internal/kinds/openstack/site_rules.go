package openstack

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"reflect"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/clusterapi"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lazy"
)

// site is a Cluster with the spec of its OpenStackCluster, or of the patched template for one.
type site struct {
	*clusterapi.Cluster
	set  *kinds.Set
	spec spec
}

func sitesOf(set *kinds.Set) []site {
	var sites []site
	for _, cluster := range clusterapi.Clusters(set) {
		if own := cluster.Infrastructure; own != nil && strings.TrimSuffix(own.ID.Kind, "Template") == clusterKind {
			sites = append(sites, site{cluster, set, specOf(own.Object)})
		}
	}
	return sites
}

// machineGroup is a group of machines with its OpenStackMachineTemplate.
type machineGroup struct {
	*clusterapi.Group
	template *kinds.Member
	spec     spec
}

func (s site) groups() []machineGroup {
	var groups []machineGroup
	for _, g := range s.Groups() {
		if template, _ := g.Template(); template != nil && template.Is(providerGroup, machineTemplateKind) {
			groups = append(groups, machineGroup{g, template, specOf(template.Object)})
		}
	}
	return slices.DeleteFunc(groups, func(g machineGroup) bool { return !g.spec.isKnown() })
}

// faults finds what is wrong between the cluster and its machines, and in the objects that its topology makes.
func (s site) faults(before *kinds.Set) []finding.Finding {
	findings := s.overlaps()
	if !s.spec.isKnown() {
		return findings
	}
	groups := s.groups()
	s.endpoint(groups)
	s.room(groups)
	findings = slices.Concat(findings, s.attach(s.Infrastructure, s.spec), s.updateFaults(before))
	for _, g := range groups {
		s.clusterPorts(g.spec)
		g.spec.fixedAddresses(g.Group)
		g.spec.imageVersion(g.Group)
		findings = append(findings, s.attach(g.template, g.spec)...)
	}
	return findings
}

// attach gives the faults of a spec to the member that holds it. If that is a template which the topology has patched,
// they go to the Cluster, with those that the object would have if Git held it.
func (s site) attach(holder *kinds.Member, own spec) []finding.Finding {
	unpatched := s.set.Get(holder.ID)
	if unpatched == holder {
		return holder.AttachAll(*own.faults)
	}
	own.checkAsNew(kinds.Server{})
	own.addresses()
	known := specOf(unpatched.Object)
	known.addresses()
	return s.AttachAll(clusterapi.OfDerived(holder, *own.faults,
		append(*known.faults, create(unpatched.Object, kinds.Server{})...)))
}

// oldTemplate returns the patched template of the base revision, or nil unless both revisions have a topology's.
func (s site) oldTemplate(before *kinds.Set) *kinds.Member {
	old := clusterapi.Find(before, s.Member)
	isTemplate := func(member *kinds.Member) bool { return member != nil && member.ID.Kind == clusterTemplateKind }
	if old == nil || !isTemplate(old.Infrastructure) || !isTemplate(s.Infrastructure) {
		return nil
	}
	return old.Infrastructure
}

// updateFaults returns why the provider's webhook would refuse the change to the OpenStackCluster of a topology.
func (s site) updateFaults(before *kinds.Set) []finding.Finding {
	old := s.oldTemplate(before)
	if old == nil {
		return nil
	}
	// Git does not show the provider's release, and the newest lets more change.
	faults := refusals(clusterKind, old.Object, s.Infrastructure.Object, kinds.Server{Versions: versions()})
	return s.AttachAll(s.OfDerivedUpdate(old, s.Infrastructure, faults))
}

// endpoint passes over a cluster without control plane machines: a hosted control plane fills in the address itself.
func (s site) endpoint(groups []machineGroup) {
	hasMachines := slices.ContainsFunc(groups, func(g machineGroup) bool { return g.ControlPlane })
	if hasMachines && s.spec.lacksEndpoint() && !isManagedElsewhere(s.spec.object) {
		s.spec.never(s.spec.at(noFloatingField), "leaves the API server without an address, so the cluster is never ready",
			"enable the load balancer, or give a fixed IP or a controlPlaneEndpoint")
	}
}

// room counts only the addresses that are sure to be needed. DHCP and a load balancer's own machines may take more.
func (s site) room(groups []machineGroup) {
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
	for _, g := range groups {
		needed += g.Min * len(g.spec.portsOnClusterNetwork())
	}
	if s.spec.enables("bastion") {
		needed++
	}
	if s.spec.enables(balancerField) && !s.spec.has(balancerField+".network") {
		needed++
	}
	if needed > free {
		message := fmt.Sprintf("gives %d addresses, and the cluster needs at least %d", free, needed)
		s.spec.warn(finding.AddressConflict, s.spec.at(cidrField), message,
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
		return []spec{s.within(s.at("ports[]"), nil)}
	}
	return slices.DeleteFunc(s.ports(), func(port spec) bool { return port.get("network") != nil })
}

// clusterPorts checks the ports that the provider puts on the cluster's network.
func (s site) clusterPorts(machine spec) {
	var given []any
	for _, subnet := range s.spec.items("subnets") {
		given = append(given, map[string]any{"subnet": subnet.Value})
	}
	isInsecure := s.spec.has("managedSubnets") && s.spec.isOn("disablePortSecurity")
	hasManagedGroups := tree.Map(s.spec.get("managedSecurityGroups")) != nil || s.spec.get("managedSecurityGroups") == true
	for _, port := range machine.portsOnClusterNetwork() {
		if port.has("fixedIPs") && machine.version() != v1alpha7 && !reflect.DeepEqual(port.get("fixedIPs"), any(given)) {
			port.warn(finding.IgnoredField, port.at("fixedIPs"),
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
func (s spec) fixedAddresses(g *clusterapi.Group) {
	if g.Max < 2 {
		return
	}
	for _, port := range s.ports() {
		patterns := "macAddress"
		if port.has("network") {
			patterns += " fixedIPs[].ipAddress"
		}
		for _, field := range port.texts(patterns) {
			s.warn(finding.AddressConflict, field, "is asked for by several machines, and Neutron gives it only to the first",
				"leave it out, or give each machine a group and a template of its own")
		}
	}
}

var (
	versionInName = lazy.Regexp(`(?i)(?:kube|k8s|kubernetes)[-_]?v?(1\.\d\d)(\.\d+)?\b|\bv(1\.[2-9]\d)(\.\d+)\b`)
	minorAndPatch = lazy.Regexp(`^v(1\.\d+)(\.\d+)`)
	anyVersion    = lazy.Regexp(`\d+\.\d+\.\d+`)
)

// imageVersion compares the version of Kubernetes in an image's name with the one that its machines are to run.
func (s spec) imageVersion(g *clusterapi.Group) {
	const name = "image.filter.name"
	named := versionInName().FindStringSubmatch(s.text(name))
	wanted := minorAndPatch().FindStringSubmatch(g.Version())
	if named == nil || wanted == nil {
		return
	}
	// Where the name holds the version of something else, it may still hold the right one too.
	if slices.Contains(anyVersion().FindAllString(s.text(name), -1), wanted[1]+wanted[2]) {
		return
	}
	const hint = "change the image and the version together"
	switch minor, patch := named[1]+named[3], named[2]+named[4]; {
	case minor != wanted[1]:
		s.warn(finding.VersionSkew, s.at(name), "names another minor version of Kubernetes than "+g.Member.ID.String()+
			" asks for, and the image brings its own kubeadm and kubelet", hint)
	case patch != "":
		s.warn(finding.VersionSkew, s.at(name), "names another patch release of Kubernetes than "+g.Member.ID.String()+
			" asks for, so the nodes will not run that one", hint)
	}
}
