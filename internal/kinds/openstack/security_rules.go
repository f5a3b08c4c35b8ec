package openstack

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// The lists of rules, by their names in v1beta1.
const (
	allNodesRules     = "managedSecurityGroups.allNodesSecurityGroupRules"
	controlPlaneRules = "managedSecurityGroups.controlPlaneNodesSecurityGroupRules"
	workerRules       = "managedSecurityGroups.workerNodesSecurityGroupRules"
)

// remoteFaults finds the rules with more than one kind of remote. Release 0.14 has its webhook refuse those of one
// list, and Neutron those of the others. From 0.15 the webhook refuses all, in v1beta1 too.
func remoteFaults(cluster manifest.Object, server kinds.Server) []finding.Finding {
	var faults []finding.Finding
	s := clusterSpecOf(cluster)
	for _, list := range []string{allNodesRules, controlPlaneRules, workerRules} {
		for path, rule := range s.items(list) {
			// An empty string or list counts: the webhook asks only whether the field was given.
			remotes := slices.DeleteFunc([]string{"remoteGroupID", "remoteIPPrefix", "remoteManagedGroups"},
				func(key string) bool { return tree.Get(rule, key) == nil })
			if len(remotes) < 2 {
				continue
			}
			fault := finding.Finding{
				Code:    finding.WebhookSecurityGroupRemote,
				Path:    path,
				Message: "a rule takes one kind of remote, but this one has " + strings.Join(remotes, " and "),
				Hint:    "write one rule for each remote",
			}
			switch {
			case list == allNodesRules || s.version() == v1beta2:
			case slices.Contains(server.Versions, v1beta2):
				fault.Refusal = finding.AsNew
			case len(slices.DeleteFunc(remotes, func(key string) bool { return tree.Blank(tree.Get(rule, key)) })) < 2:
				continue
			default:
				fault.Refusal = finding.Never
			}
			faults = append(faults, fault)
		}
	}
	return faults
}

// securityGroups finds the rules that cannot be made. One of those fails every reconcile of the whole cluster.
func (s spec) securityGroups() {
	shared := s.ruleList(allNodesRules, nil)
	s.ruleList(controlPlaneRules, shared)
	s.ruleList(workerRules, shared)
}

// writtenRule is a rule, with a text that is the same for two which Neutron cannot tell apart.
type writtenRule struct {
	path                 manifest.Path
	content, description string
}

// ruleList judges one list, and returns its rules after those that their group has already.
func (s spec) ruleList(list string, earlier []writtenRule) []writtenRule {
	for path, rule := range s.items(list) {
		s.securityRule(path, rule)
		own := writtenRule{path: path, description: tree.Text(rule, "description")}
		for _, key := range []string{
			"direction", "etherType", "protocol", "portRangeMin", "portRangeMax",
			"remoteGroupID", "remoteIPPrefix", "remoteManagedGroups",
		} {
			own.content += fmt.Sprintln(tree.Get(rule, key))
		}
		// The provider takes a rule with the same description for one that it has made.
		clashes := func(other writtenRule) bool {
			return other.content == own.content && other.description != own.description
		}
		if i := slices.IndexFunc(earlier, clashes); i >= 0 {
			s.never(path, "is "+earlier[i].path.String()+" with another description, so Neutron refuses it", "remove it")
		}
		earlier = append(slices.Clip(earlier), own)
	}
	return earlier
}

func (s spec) securityRule(path manifest.Path, rule any) {
	family, prefix := tree.Text(rule, "etherType"), tree.Text(rule, "remoteIPPrefix")
	if family == "" {
		s.never(path.Key("etherType"), "is missing, and the provider cannot make a rule without it", "write IPv4 or IPv6")
	} else if (isNetwork(prefix) || isAddress(prefix)) && strings.Contains(prefix, ":") != (family == "IPv6") {
		s.never(path.Key("remoteIPPrefix"), "is not of the rule's etherType, which Neutron refuses", "change either")
	}
	for i, group := range tree.List(rule, "remoteManagedGroups") {
		if group == "bastion" && !s.enables("bastion") {
			s.never(path.Key("remoteManagedGroups").Index(i), "names the bastion's group, but there is no bastion",
				"remove it, or enable the bastion")
		}
	}
	protocol := strings.ToLower(tree.Text(rule, "protocol"))
	if sops.IsStandIn(tree.Get(rule, "protocol")) {
		return
	}
	number, err := strconv.Atoi(protocol)
	if protocol != "" && !slices.Contains(protocolNames(), protocol) && (err != nil || number < 0 || number > 255) {
		s.never(path.Key("protocol"), "is no protocol that Neutron knows",
			cmp.Or(kinds.DidYouMean(protocol, protocolNames()), "give a name such as tcp or a number, or none for all"))
		return
	}
	if family == "IPv4" && (strings.HasPrefix(protocol, "ipv6-") || protocol == "icmpv6") {
		s.never(path.Key("protocol"), "is one of IPv6, which Neutron refuses under the etherType IPv4", "change either")
	}
	s.portRange(path, rule, protocol)
}

func protocolNames() []string {
	return strings.Fields(`ah any dccp egp esp gre hopopt icmp icmpv6 igmp ip ipip ipv6-encap ipv6-frag ipv6-icmp
		ipv6-nonxt ipv6-opts ipv6-route ospf pgm rsvp sctp tcp udp udplite vrrp`)
}

// portRange takes 0 for an absent port, since the provider does not send that.
func (s spec) portRange(path manifest.Path, rule any, protocol string) {
	low, _ := tree.Int(rule, "portRangeMin")
	high, _ := tree.Int(rule, "portRangeMax")
	isAmong := func(names string) bool { return slices.Contains(strings.Fields(names), protocol) }
	const wholeRange = "give both ends, from 1 to 65535, or neither for all ports"
	switch lowAt, highAt := path.Key("portRangeMin"), path.Key("portRangeMax"); {
	case low == 0 && high == 0:
	case isAmong("icmp icmpv6 ipv6-icmp 1 58"):
		if low < 1 || low > 255 || high < 0 || high > 255 {
			s.never(lowAt, "makes no ICMP type and code that Neutron takes",
				"give the type here and the code in portRangeMax, each up to 255, or neither for all")
		}
	case !isAmong("tcp udp sctp dccp udplite 6 17 132 33 136"):
		s.never(path.Key("protocol"), "is missing or has no ports, so Neutron refuses the rule's ports",
			"write tcp or udp, or remove the ports")
	case low < 1 || low > 65535:
		s.never(lowAt, "is missing or no port, which Neutron refuses", wholeRange)
	case high < 1 || high > 65535:
		s.never(highAt, "is missing or no port, which Neutron refuses", wholeRange)
	case low > high:
		s.never(lowAt, "lies above portRangeMax, which Neutron refuses", "swap the two")
	}
}
