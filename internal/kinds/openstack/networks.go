package openstack

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
)

// texts returns the strings that patterns lead to, by the names of any version. Empty ones count as absent.
func (s spec) texts(patterns string) []tree.Node {
	return slices.DeleteFunc(s.root.Each(patterns), func(n tree.Node) bool { return tree.Text(n.Value) == "" })
}

const nodeNetworks = "nodeCidr subnet.cidr managedSubnets[].cidr subnets[].filter.cidr"

// overlaps compares the Cluster's pod and service networks with the network of its nodes.
func (s site) overlaps() []finding.Finding {
	var findings []finding.Finding
	for _, nodes := range s.spec.texts(nodeNetworks) {
		// A malformed one overlaps nothing, and has a finding of its own.
		prefix, _ := netip.ParsePrefix(tree.Text(nodes.Value))
		for _, network := range s.Networks() {
			if !prefix.Overlaps(network.Prefix) {
				continue
			}
			holder, fault := s.Infrastructure, finding.Finding{
				Code: finding.NetworkOverlap, Path: nodes.Path, Refusal: finding.Never,
				Message: fmt.Sprintf("overlaps the %s network in %s of %s", network.Use, network.Path, s.ID),
				Hint:    "give nodes, pods and services ranges of their own",
			}
			// A template serves many clusters, so there the fault is the Cluster's.
			if holder.ID.Kind == clusterTemplateKind {
				holder, fault.Path = s.Member, network.Path
				fault.Message = fmt.Sprintf("overlaps the node network in %s of %s", nodes.Path, s.Infrastructure.ID)
			}
			findings = append(findings, holder.Attach(fault))
		}
	}
	return findings
}

// addresses finds what the CRD of a cluster takes as any string, and OpenStack then refuses.
func (s spec) addresses() {
	if s.kind != clusterKind {
		return
	}
	require := func(patterns string, isRight func(string) bool, message, hint string) {
		for _, field := range s.texts(patterns) {
			if !isRight(tree.Text(field.Value)) {
				s.warn(finding.NetworkOverlap, field, message, hint)
			}
		}
	}
	const poolEnds = "allocationPools[].start allocationPools[].end"
	require(nodeNetworks, isNetwork, "is no network in CIDR notation, such as 10.6.0.0/24", "")
	require(kinds.Under("managedSubnets[]", "dnsNameservers[] "+poolEnds)+`dnsNameservers[]
		apiServerFixedIP apiServerFloatingIP apiServer.fixedIP apiServer.floatingIP
		externalRouterIPs[].fixedIP managedRouter.externalIPs[].fixedIP bastion.instance.floatingIP`,
		isAddress, "is no IP address", "")
	lists := kinds.Under("managedSecurityGroups", `allNodesSecurityGroupRules[] clusterNodesSecurityGroupRules[]
		controlPlaneNodesSecurityGroupRules[] workerNodesSecurityGroupRules[]`)
	require(kinds.Under(lists, "remoteIPPrefix"), isAddressOrNetwork,
		"is neither an IP address nor a network in CIDR notation", "")
	require(allowlistEntries, func(text string) bool { return isAddressOrNetwork(text) && !strings.Contains(text, ":") },
		"is neither an IPv4 address nor an IPv4 network in CIDR notation",
		"the provider drops such an entry, so those whom it was meant for cannot reach the API server")
	for _, subnet := range s.root.Each("managedSubnets[]") {
		network, noNetwork := netip.ParsePrefix(subnet.Text("cidr"))
		for _, end := range subnet.Each(poolEnds) {
			address, err := netip.ParseAddr(tree.Text(end.Value))
			if err == nil && noNetwork == nil && !network.Contains(address) {
				s.warn(finding.NetworkOverlap, end, "lies outside the subnet's cidr", "")
			}
		}
	}
}

// allowlistEntries lead to those who may reach the API server, in any version.
const allowlistEntries = `apiServerLoadBalancer.allowedCidrs[] apiServerLoadBalancer.allowedCIDRs[]
	apiServer.managedLoadBalancer.allowedCIDRs[]`

func isNetwork(text string) bool {
	_, err := netip.ParsePrefix(text)
	return err == nil
}

func isAddress(text string) bool {
	_, err := netip.ParseAddr(text)
	return err == nil
}

func isAddressOrNetwork(text string) bool { return isAddress(text) || isNetwork(text) }
