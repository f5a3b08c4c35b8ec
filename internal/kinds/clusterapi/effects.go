package clusterapi

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// effects returns what a change does to clusters and to their machines.
func effects(before, after *kinds.Set) []kinds.Effect {
	var found []kinds.Effect
	for _, cluster := range before.OfKind(coreGroup, clusterKind) {
		if after.Get(cluster.ID) == nil {
			effect := kinds.NewEffect(kinds.DeleteCluster, cluster, "deletes the cluster "+cluster.ID.Name)
			effect.Note = "Cluster API then deletes all its machines and its infrastructure"
			found = append(found, effect)
		}
	}
	for _, cluster := range after.OfKind(coreGroup, clusterKind) {
		if before.Get(cluster.ID) == nil {
			found = append(found, kinds.NewEffect(kinds.CreateCluster, cluster, "creates the cluster "+cluster.ID.Name))
		}
	}
	oldGroups, groups := touchedGroups(before, after)
	for _, old := range oldGroups {
		if !old.unreadable && old.Counterpart(groups) == nil && old.Size != exactly(0) {
			found = append(found, old.effect(kinds.DeleteMachines, "deletes", old.Size, nil))
		}
	}
	for _, g := range groups {
		found = append(found, g.effectsSince(g.Counterpart(oldGroups))...)
	}
	return found
}

// effectsSince returns what becomes of the group's machines. old is nil for a new group.
func (g *Group) effectsSince(old *Group) []kinds.Effect {
	switch {
	case g.unreadable || old != nil && old.unreadable || old == nil && g.Size == exactly(0):
		return nil
	case old != nil:
		resized, staying := resize(old, g)
		return append(resized, rollout(old, g, staying)...)
	case g.absent:
		return []kinds.Effect{g.effect(kinds.AddMachines, "adds", exactly(1), nil)}
	}
	return []kinds.Effect{g.effect(kinds.AddMachines, "adds", g.Size, nil)}
}

// ControlPlaneLoss returns the effect by which the cluster loses machines of its control plane, if it does.
func (c *Cluster) ControlPlaneLoss(before *kinds.Set) (kinds.Effect, bool) {
	for _, g := range c.Groups() {
		old := before.Get(g.Member.ID)
		if !g.ControlPlane || old == nil || !g.differsIn(before) {
			continue
		}
		for _, effect := range slices.Backward(g.effectsSince(g.Counterpart(groupsIn(before, old)))) {
			if effect.Action == kinds.ReplaceMachines || effect.Action == kinds.DeleteMachines {
				return effect, true
			}
		}
	}
	return kinds.Effect{}, false
}

// touchedGroups returns the groups of both revisions, apart from those of unchanged objects. In a fleet nearly all are.
func touchedGroups(before, after *kinds.Set) (oldGroups, groups []*Group) {
	untouched := map[manifest.ID]bool{}
	for _, member := range groupHolders(after) {
		own := groupsIn(after, member)
		if own == nil || slices.ContainsFunc(own, func(g *Group) bool { return g.differsIn(before) }) {
			groups = append(groups, own...)
		} else {
			untouched[member.ID] = true
		}
	}
	for _, member := range groupHolders(before) {
		if !untouched[member.ID] {
			oldGroups = append(oldGroups, groupsIn(before, member)...)
		}
	}
	return oldGroups, groups
}

// differsIn tells whether a set has other objects than the group is made from.
func (g *Group) differsIn(set *kinds.Set) bool {
	return slices.ContainsFunc(g.sources, func(id manifest.ID) bool {
		own, other := g.set.Resolve(id), set.Resolve(id)
		if own == nil || other == nil {
			return own != other
		}
		return own.ID != other.ID || !reflect.DeepEqual(own.Data, other.Data)
	})
}

// Counterpart returns the same group among those of the other revision, or nil. A Cluster that does not decode
// stands for all its groups.
func (g *Group) Counterpart(others []*Group) *Group {
	for _, other := range others {
		if other.Member.ID == g.Member.ID && (other.Name == g.Name && other.pool == g.pool || other.unreadable) {
			return other
		}
	}
	return nil
}

// effect returns an effect on some of the group's machines.
func (g *Group) effect(action kinds.Action, verb string, s Size, reasons []kinds.Reason) kinds.Effect {
	effect := kinds.NewEffect(action, g.Member, verb+" "+g.machines(s))
	if !g.ControlPlane {
		effect.Group = g.Name
	}
	hold := g.hold
	// A paused MachineDeployment scales the MachineSets that it has, but makes none. A new group has no reasons.
	if action == kinds.ReplaceMachines || action == kinds.AddMachines && reasons == nil {
		hold = cmp.Or(hold, g.rolloutHold)
	}
	effect.Machines, effect.Reasons, effect.Note = s.count(), reasons, notes(s.note(), hold)
	return effect
}

func notes(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "; ")
}

// changed returns the differences between the fields that have the same label, and the fields that only one side has.
func changed(old, fields []field) []kinds.Reason {
	var reasons []kinds.Reason
	for _, f := range fields {
		earlier, _ := labelled(old, f.label)
		reasons = append(reasons, f.since(earlier.value)...)
	}
	for _, f := range old {
		if _, stays := labelled(fields, f.label); !stays {
			reasons = append(reasons, field{label: f.label, member: f.member, path: f.path}.since(f.value)...)
		}
	}
	return reasons
}

func labelled(fields []field, label string) (field, bool) {
	if i := slices.IndexFunc(fields, func(f field) bool { return f.label == label }); i >= 0 {
		return fields[i], true
	}
	return field{}, false
}

// since returns a reason for each part of the field that differs from an earlier value.
func (f field) since(earlier any) []kinds.Reason {
	return kinds.FieldReasons(f.member.Ref(), f.path, f.label, earlier, f.value)
}
