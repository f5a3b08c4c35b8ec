package openstack

import (
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func between(before, set *kinds.Set) []finding.Finding {
	findings := slices.Concat(
		overlaps(set), rivalFlavors(set), derivedFaults(before, set), siteFaults(set), sharedFloatingIPs(set))
	for _, member := range set.All() {
		if !owns(member.ID.Group) {
			continue
		}
		faults := malformedAddresses(member)
		for _, identity := range identitiesOf(member) {
			if fault, found := identity.fault(set); found {
				faults = append(faults, fault)
			}
		}
		for _, fault := range faults {
			findings = append(findings, member.Attach(fault))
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
		identities := identitiesOf(member)
		if member.ID.Kind != "NeutronRouterFlavor" || !owns(member.ID.Group) || identities == nil {
			continue
		}
		key := flavor{cloud: identities[0].endpoint(set), name: member.Text("spec", "name")}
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
