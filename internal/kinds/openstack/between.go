package openstack

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/clusterapi"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func between(before, set *kinds.Set) []finding.Finding {
	var findings []finding.Finding
	for _, s := range sitesOf(set) {
		findings = append(findings, s.faults(before)...)
	}
	for _, member := range set.All() {
		if !owns(member.ID.Group) {
			continue
		}
		s := specOf(member.Object)
		s.addresses()
		findings = append(findings, member.AttachAll(*s.faults)...)
		for _, identity := range identitiesOf(member) {
			if fault, found := identity.fault(set); found {
				findings = append(findings, member.Attach(fault))
			}
		}
	}
	return kinds.Distinct(slices.Concat(findings, rivalFlavors(set), sharedFloatingIPs(set)))
}

// sharedFloatingIPs finds an address that two API servers or bastions of one cloud ask for.
func sharedFloatingIPs(set *kinds.Set) []finding.Finding {
	type claim struct{ cloud, address string }
	first := map[claim]string{}
	check := func(infrastructure *kinds.Member, owner manifest.ID) []finding.Finding {
		s, identities := specOf(infrastructure.Object), identitiesOf(infrastructure)
		ask := func(name string, isUsed bool) {
			address, err := netip.ParseAddr(s.text(name))
			if err != nil || !isUsed || identities == nil || !s.isKnown() {
				return
			}
			key := claim{address: address.String()}
			// Only a private address can be in two clouds.
			if address.IsPrivate() {
				key.cloud = identities[0].endpoint(set)
			}
			if first[key] != "" {
				s.warn(finding.AddressConflict, s.at(name), "is also the "+first[key]+", and only one of them can have it",
					"give each a floating IP of its own")
			}
			first[key] = cmp.Or(first[key], name+" of "+owner.String())
		}
		ask(floatingIPField, !s.isOn(noFloatingField))
		ask("bastion.floatingIP", s.enables("bastion"))
		return *s.faults
	}
	var findings []finding.Finding
	for _, member := range set.OfKind(providerGroup, clusterKind) {
		findings = append(findings, member.AttachAll(check(member, member.ID))...)
	}
	for _, s := range sitesOf(set) {
		if template := s.Infrastructure; template.ID.Kind == clusterTemplateKind {
			findings = append(findings, s.AttachAll(clusterapi.OfDerived(template, check(template, s.ID), nil))...)
		}
	}
	return findings
}

// rivalFlavors finds two NeutronRouterFlavors that stand for one flavor. The operator finds a flavor by its name, so
// each would undo what the other does.
func rivalFlavors(set *kinds.Set) []finding.Finding {
	type flavor struct{ cloud, name string }
	var findings []finding.Finding
	first := map[flavor]*kinds.Member{}
	for _, member := range set.All() {
		if member.ID.Kind != "NeutronRouterFlavor" || !owns(member.ID.Group) || identitiesOf(member) == nil {
			continue
		}
		key := flavor{cloud: identitiesOf(member)[0].endpoint(set), name: member.Text("spec", "name")}
		if first[key] == nil {
			first[key] = member
			continue
		}
		findings = append(findings, member.Attach(finding.Finding{
			Code:    finding.DuplicateObject,
			Path:    manifest.Keys("spec", "name"),
			Message: "names the same flavor in the same cloud as " + first[key].ID.String() + ", so the two would fight over it",
			Hint:    "remove one of them, or give its flavor another name",
			Refusal: finding.Never,
		}))
	}
	return findings
}

// endpoint returns a text that is the same for two identities of one cloud, as far as the set shows that.
func (i identity) endpoint(set *kinds.Set) string {
	if secret := i.secret(set); secret != nil {
		cloud := clouds(secret)[i.cloud]
		if address := tree.Text(cloud, "auth", "auth_url"); address != "" {
			return strings.TrimSuffix(address, "/") + " " + tree.Text(cloud, "region_name")
		}
	}
	return i.holder.To.Namespace + "/" + i.holder.To.Name + "/" + i.cloud
}
