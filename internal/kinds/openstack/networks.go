package openstack

import (
	"fmt"
	"iter"
	"net/netip"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/clusterapi"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// clusterSpec returns the pattern that leads to the spec of an OpenStackCluster or of a template for one. It is
// empty for any other object.
func clusterSpec(member *kinds.Member) string {
	switch {
	case member.Is(providerGroup, clusterKind):
		return "spec."
	case member.Is(providerGroup, clusterTemplateKind):
		return "spec.template.spec."
	}
	return ""
}

// texts yields the strings that any of the patterns leads to from a cluster's spec. Empty ones count as absent.
func texts(member *kinds.Member, patterns ...string) iter.Seq2[manifest.Path, string] {
	return func(yield func(manifest.Path, string) bool) {
		root := clusterSpec(member)
		if root == "" {
			return
		}
		for _, pattern := range patterns {
			for path, value := range tree.Match(member.Data, root+pattern) {
				if text := tree.Text(value); text != "" && !yield(path, text) {
					return
				}
			}
		}
	}
}

func nodeNetworks(member *kinds.Member) iter.Seq2[manifest.Path, string] {
	return texts(member, "nodeCidr", "subnet.cidr", "managedSubnets[].cidr", "subnets[].filter.cidr")
}

// overlaps compares each Cluster's pod and service networks with the network of its nodes.
func overlaps(set *kinds.Set) []finding.Finding {
	var findings []finding.Finding
	for _, cluster := range clusterapi.Clusters(set) {
		for path, text := range nodeNetworks(cluster.Infrastructure) {
			nodes, _ := netip.ParsePrefix(text) // A malformed one overlaps nothing, and has a finding of its own.
			for _, network := range clusterapi.Networks(cluster.Member) {
				if nodes.Overlaps(network.Prefix) {
					findings = append(findings, overlap(cluster, path, network))
				}
			}
		}
	}
	return findings
}

func overlap(cluster clusterapi.Cluster, nodes manifest.Path, network clusterapi.Network) finding.Finding {
	fault := finding.Finding{Code: finding.NetworkOverlap, Refusal: finding.Never}
	fault.Hint = "give nodes, pods and services ranges of their own"
	// A template serves many clusters, so there the fault is the Cluster's.
	if cluster.Infrastructure.ID.Kind == clusterTemplateKind {
		fault.Path = network.Path
		fault.Message = fmt.Sprintf("overlaps the node network in %s of %s", nodes, cluster.Infrastructure.ID)
		return cluster.Attach(fault)
	}
	fault.Path = nodes
	fault.Message = fmt.Sprintf("overlaps the %s network in %s of %s", network.Use, network.Path, cluster.ID)
	return cluster.Infrastructure.Attach(fault)
}

// malformedAddresses finds what the CRD takes as any string, and OpenStack then refuses.
func malformedAddresses(member *kinds.Member) []finding.Finding {
	var faults []finding.Finding
	warn := func(path manifest.Path, message, hint string) {
		fault := finding.Finding{
			Code: finding.NetworkOverlap, Path: path, Message: message, Hint: hint, Refusal: finding.Never,
		}
		faults = append(faults, fault)
	}
	for path, text := range nodeNetworks(member) {
		if !isNetwork(text) {
			warn(path, "is no network in CIDR notation, such as 10.6.0.0/24", "")
		}
	}
	for path, text := range texts(member,
		"dnsNameservers[]", "managedSubnets[].dnsNameservers[]",
		"managedSubnets[].allocationPools[].start", "managedSubnets[].allocationPools[].end",
		"apiServerFixedIP", "apiServerFloatingIP", "apiServer.fixedIP", "apiServer.floatingIP",
		"externalRouterIPs[].fixedIP", "managedRouter.externalIPs[].fixedIP", "bastion.instance.floatingIP",
	) {
		if !isAddress(text) {
			warn(path, "is no IP address", "")
		} else if isOutsideSubnet(member, path, text) {
			warn(path, "lies outside the subnet's cidr", "")
		}
	}
	for _, nodes := range []string{"allNodes", "clusterNodes", "controlPlaneNodes", "workerNodes"} {
		for path, text := range texts(member, "managedSecurityGroups."+nodes+"SecurityGroupRules[].remoteIPPrefix") {
			if !isNetwork(text) && !isAddress(text) {
				warn(path, "is neither an IP address nor a network in CIDR notation", "")
			}
		}
	}
	for path, text := range texts(member,
		"apiServerLoadBalancer.allowedCidrs[]", "apiServerLoadBalancer.allowedCIDRs[]",
		"apiServer.managedLoadBalancer.allowedCIDRs[]",
	) {
		if !isNetwork(text) && !isAddress(text) || strings.Contains(text, ":") {
			warn(path, "is neither an IPv4 address nor an IPv4 network in CIDR notation",
				"the provider drops such an entry, so those whom it was meant for cannot reach the API server")
		}
	}
	return faults
}

func isNetwork(text string) bool {
	_, err := netip.ParsePrefix(text)
	return err == nil
}

func isAddress(text string) bool {
	_, err := netip.ParseAddr(text)
	return err == nil
}

// isOutsideSubnet tells whether an address is an end of an allocation pool, and not within the pool's subnet.
func isOutsideSubnet(member *kinds.Member, path manifest.Path, address string) bool {
	pools := slices.Index(path, manifest.Step{Key: "allocationPools"})
	if pools < 0 {
		return false
	}
	subnet, err := netip.ParsePrefix(tree.Text(tree.At(member.Data, path[:pools]), "cidr"))
	return err == nil && !subnet.Contains(netip.MustParseAddr(address))
}
