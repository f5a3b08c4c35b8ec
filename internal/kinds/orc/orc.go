// Package orc knows the kinds of the OpenStack Resource Controller, each of which stands for one thing in OpenStack.
package orc

import (
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Group is the API group of all these kinds.
const Group = "openstack.k-orc.cloud"

// Owner returns what we know about these kinds, as of release 2.6.
func Owner() kinds.Owner {
	return kinds.Owner{Owns: func(group string) bool { return group == Group }, Update: update, Effects: effects}
}

// immutableFields are below spec.resource. The CRDs' own rules guard them, but Git seldom has those.
func immutableFields(kind string) string {
	return map[string]string{
		"Flavor":     "name id vcpus ram disk swap ephemeral",
		"FloatingIP": "floatingIP fixedIP floatingNetworkRef floatingSubnetRef portRef projectRef",
		"Image":      "content properties",
		"Network":    "availabilityZoneHints dnsDomain projectRef",
		"Port":       "addresses networkRef projectRef",
		"Router":     "availabilityZoneHints distributed externalGateways projectRef",
		"Server":     "availabilityZone bootVolume configDrive flavorRef imageRef keypairRef schedulerHints userData",
		"Subnet":     "cidr ipVersion ipv6 networkRef projectRef routerRef",
		"Volume":     "availabilityZone imageRef metadata size volumeTypeRef",
	}[kind]
}

// update refuses only a value that both revisions give, since an absent one may have a default.
func update(before, after manifest.Object, _ kinds.Server) (faults []finding.Finding) {
	changes := func(d manifest.Difference) bool { return d.From != nil && d.To != nil }
	for _, field := range (tree.Node{Value: after.Data}).At("spec.resource").Each(immutableFields(after.Ref().Kind)) {
		if slices.ContainsFunc(manifest.Differences(nil, tree.At(before.Data, field.Path), field.Value), changes) {
			faults = append(faults, kinds.Immutable(before, after, field.Path, "undo the change, or make it in a new object"))
		}
	}
	return faults
}

func effects(before, after *kinds.Set) []kinds.Effect {
	var found []kinds.Effect
	add := func(action kinds.Action, verb string, member *kinds.Member, reasons []kinds.Reason) {
		effect := kinds.NewEffect(action, member, verb+" "+member.ID.String()+" in OpenStack")
		if effect.Reasons = reasons; action == kinds.DeleteMachines {
			effect.Machines = new(1)
		}
		found = append(found, effect)
	}
	for _, old := range before.All() {
		detaches := tree.Text(old.Data, "spec", "managedOptions", "onDelete") == "detach"
		if isManaged(old) && !detaches && after.Get(old.ID) == nil {
			_, deletion := actionsOf(old.ID.Kind)
			add(deletion, "deletes", old, nil)
		}
	}
	for _, member := range after.All() {
		if !isManaged(member) {
			continue
		}
		change, _ := actionsOf(member.ID.Kind)
		if old := before.Get(member.ID); old == nil {
			add(kinds.ChangeOpenStack, "creates", member, nil)
		} else if reasons := kinds.ChangedFields(old, member, "resource"); len(reasons) > 0 {
			add(change, "updates", member, reasons)
		}
	}
	return found
}

// isManaged is false for an object that only looks a resource up.
func isManaged(member *kinds.Member) bool {
	return member.ID.Group == Group && member.Text("spec", "managementPolicy") != "unmanaged"
}

func actionsOf(kind string) (change, deletion kinds.Action) {
	switch kind {
	case "Server":
		return kinds.ChangeOpenStack, kinds.DeleteMachines
	case "Network", "Subnet", "Router", "RouterInterface", "Port", "Trunk", "AddressScope", "ShareNetwork":
		return kinds.ChangeNetwork, kinds.ChangeNetwork
	case "SecurityGroup", "FloatingIP", "KeyPair", "ApplicationCredential", "User", "Group", "Role", "RoleAssignment":
		return kinds.ChangeAccess, kinds.ChangeAccess
	case "Flavor", "ServerGroup", "VolumeType", "Service", "Endpoint":
		return kinds.ChangeOpenStack, kinds.ChangeOpenStack
	}
	// Volumes, images, projects and domains, and the kinds of later releases.
	return kinds.ChangeOpenStack, kinds.DeleteData
}
