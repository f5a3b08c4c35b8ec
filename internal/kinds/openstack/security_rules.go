package openstack

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
)

// The lists of rules, by their names in v1beta1.
const (
	allNodesRules     = "managedSecurityGroups.allNodesSecurityGroupRules"
	controlPlaneRules = "managedSecurityGroups.controlPlaneNodesSecurityGroupRules"
	workerRules       = "managedSecurityGroups.workerNodesSecurityGroupRules"
)

// remotes finds the rules with more than one kind of remote. Release 0.14 has its webhook refuse those of one list,
// and Neutron those of the others. From 0.15 the webhook refuses all, in v1beta1 too.
func (s spec) remotes(server kinds.Server) {
	for _, list := range []string{allNodesRules, controlPlaneRules, workerRules} {
		for _, rule := range s.items(list) {
			// An empty string or list counts: the webhook asks only whether the field was given.
			remotes := slices.DeleteFunc([]string{"remoteGroupID", "remoteIPPrefix", "remoteManagedGroups"},
				func(key string) bool { return !rule.Has(key) })
			message := "a rule takes one kind of remote, but this one has " + strings.Join(remotes, " and ")
			refuse := func(when finding.Refusal) {
				s.refuse(finding.WebhookSecurityGroupRemote, rule, when, message, "write one rule for each remote")
			}
			switch {
			case len(remotes) < 2:
			case list == allNodesRules || s.version() == v1beta2:
				refuse(finding.Always)
			case slices.Contains(server.Versions, v1beta2):
				refuse(finding.AsNew)
			case len(slices.DeleteFunc(remotes, func(key string) bool { return tree.Blank(rule.Get(key)) })) > 1:
				refuse(finding.Never)
			}
		}
	}
}

// securityGroups finds the rules that cannot be made. One of those fails every reconcile of the whole cluster.
func (s spec) securityGroups() {
	shared := s.items(allNodesRules)
	s.ruleList(shared, nil)
	s.ruleList(s.items(controlPlaneRules), shared)
	s.ruleList(s.items(workerRules), shared)
}

// traffic returns a text for each rule that the provider makes of one. Neutron cannot tell two with one text apart.
func traffic(rule tree.Node) []string {
	text := fmt.Sprintln(rule.Int("portRangeMin"), rule.Int("portRangeMax"))
	for key := range strings.FieldsSeq("direction etherType protocol remoteGroupID remoteIPPrefix") {
		text += fmt.Sprintln(cmp.Or(rule.Get(key), any("")))
	}
	var texts []string
	for _, group := range rule.Each("remoteManagedGroups[]") {
		texts = append(texts, text+tree.Text(group.Value))
	}
	if texts == nil {
		return []string{text}
	}
	return texts
}

// hasSameRules compares as the provider does: neither a rule's place, nor its name, nor its description counts.
func hasSameRules(old, member *kinds.Member) bool {
	from, to := specOf(old.Object), specOf(member.Object)
	return from.isKnown() && to.isKnown() && maps.Equal(from.allowedTraffic(), to.allowedTraffic())
}

// allowedTraffic returns the switches of the managed groups, and the rules of each.
func (s spec) allowedTraffic() map[string]bool {
	const managed, open = "managedSecurityGroups", "managedSecurityGroups.allowAllInClusterTraffic"
	allowed := map[string]bool{managed: tree.Map(s.get(managed)) != nil || s.isOn(managed), open: s.isOn(open)}
	for _, list := range []string{controlPlaneRules, workerRules} {
		for _, rule := range slices.Concat(s.items(allNodesRules), s.items(list)) {
			for _, text := range traffic(rule) {
				allowed[list+text] = true
			}
		}
	}
	return allowed
}

// ruleList checks the rules of one list, which come after those that their group has already.
func (s spec) ruleList(rules, earlier []tree.Node) {
	for _, rule := range rules {
		s.securityRule(rule)
		// The provider takes a rule with the same description for one that it has made.
		own, description := traffic(rule), rule.Text("description")
		clashes := func(other tree.Node) bool {
			return other.Text("description") != description && slices.Equal(traffic(other), own)
		}
		if i := slices.IndexFunc(earlier, clashes); i >= 0 {
			s.never(rule, "is "+earlier[i].Path.String()+" with another description, so Neutron refuses it", "remove it")
		}
		earlier = append(slices.Clip(earlier), rule)
	}
}

func (s spec) securityRule(rule tree.Node) {
	family, prefix := rule.Text("etherType"), rule.Text("remoteIPPrefix")
	if family == "" {
		s.never(rule.At("etherType"), "is missing, and the provider cannot make a rule without it", "write IPv4 or IPv6")
	} else if isAddressOrNetwork(prefix) && strings.Contains(prefix, ":") != (family == "IPv6") {
		s.never(rule.At("remoteIPPrefix"), "is not of the rule's etherType, which Neutron refuses", "change either")
	}
	for _, group := range rule.Each("remoteManagedGroups[]") {
		if group.Value == "bastion" && !s.enables("bastion") {
			s.never(group, "names the bastion's group, but there is no bastion", "remove it, or enable the bastion")
		}
	}
	protocol := strings.ToLower(rule.Text("protocol"))
	if sops.IsStandIn(rule.Get("protocol")) {
		return
	}
	number, err := strconv.Atoi(protocol)
	if protocol != "" && !slices.Contains(protocolNames(), protocol) && (err != nil || number < 0 || number > 255) {
		s.never(rule.At("protocol"), "is no protocol that Neutron knows",
			cmp.Or(kinds.DidYouMean(protocol, protocolNames()), "give a name such as tcp or a number, or none for all"))
		return
	}
	if family == "IPv4" && (strings.HasPrefix(protocol, "ipv6-") || protocol == "icmpv6") {
		s.never(rule.At("protocol"), "is one of IPv6, which Neutron refuses under the etherType IPv4", "change either")
	}
	s.portRange(rule, protocol)
}

func protocolNames() []string {
	return strings.Fields(`ah any dccp egp esp gre hopopt icmp icmpv6 igmp ip ipip ipv6-encap ipv6-frag ipv6-icmp
		ipv6-nonxt ipv6-opts ipv6-route ospf pgm rsvp sctp tcp udp udplite vrrp`)
}

// portRange takes 0 for an absent port, since the provider does not send that.
func (s spec) portRange(rule tree.Node, protocol string) {
	low, high := rule.Int("portRangeMin"), rule.Int("portRangeMax")
	isAmong := func(names string) bool { return slices.Contains(strings.Fields(names), protocol) }
	const wholeRange = "give both ends, from 1 to 65535, or neither for all ports"
	switch lowAt, highAt := rule.At("portRangeMin"), rule.At("portRangeMax"); {
	case low == 0 && high == 0:
	case isAmong("icmp icmpv6 ipv6-icmp 1 58"):
		if low < 1 || low > 255 || high < 0 || high > 255 {
			s.never(lowAt, "makes no ICMP type and code that Neutron takes",
				"give the type here and the code in portRangeMax, each up to 255, or neither for all")
		}
	case !isAmong("tcp udp sctp dccp udplite 6 17 132 33 136"):
		s.never(rule.At("protocol"), "is missing or has no ports, so Neutron refuses the rule's ports",
			"write tcp or udp, or remove the ports")
	case low < 1 || low > 65535:
		s.never(lowAt, "is missing or no port, which Neutron refuses", wholeRange)
	case high < 1 || high > 65535:
		s.never(highAt, "is missing or no port, which Neutron refuses", wholeRange)
	case low > high:
		s.never(lowAt, "lies above portRangeMax, which Neutron refuses", "swap the two")
	}
}
