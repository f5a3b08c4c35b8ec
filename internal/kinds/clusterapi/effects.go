package clusterapi

import (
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
		if !old.unreadable && counterpart(old, groups) == nil && old.size != exactly(0) {
			found = append(found, old.effect(kinds.DeleteMachines, "deletes", old.size, nil))
		}
	}
	for _, g := range groups {
		switch old := counterpart(g, oldGroups); {
		case g.unreadable || old != nil && old.unreadable:
		case old != nil:
			resized, staying := resize(old, g)
			found = slices.Concat(found, resized, rollout(old, g, staying))
		case g.size.absent:
			found = append(found, g.effect(kinds.AddMachines, "adds", exactly(1), nil))
		case g.size != exactly(0):
			found = append(found, g.effect(kinds.AddMachines, "adds", g.size, nil))
		}
	}
	return found
}

// ControlPlaneLosses returns, for each Cluster of after that loses machines of its control plane, the first effect by
// which it does.
func ControlPlaneLosses(before, after *kinds.Set) map[*kinds.Member]kinds.Effect {
	losses := map[*kinds.Member]kinds.Effect{}
	oldGroups, groups := touchedGroups(before, after)
	for _, g := range groups {
		old := counterpart(g, oldGroups)
		if g.name != "" || g.unreadable || old == nil || old.unreadable {
			continue
		}
		resized, staying := resize(old, g)
		for _, effect := range slices.Backward(append(rollout(old, g, staying), resized...)) {
			if effect.Action == kinds.ReplaceMachines || effect.Action == kinds.DeleteMachines {
				losses[ClusterOf(after, g.member)] = effect
			}
		}
	}
	return losses
}

// touchedGroups returns the groups of both revisions, apart from the unchanged ones. In a fleet nearly all are.
func touchedGroups(before, after *kinds.Set) (oldGroups, groups []*group) {
	untouched := map[manifest.ID]bool{}
	for _, g := range groupsOf(after, nil) {
		if g.isSameIn(before) {
			untouched[g.member.ID] = true
		} else {
			groups = append(groups, g)
		}
	}
	return groupsOf(before, untouched), groups
}

// isSameIn tells whether a set has the same objects as the group is made from. That is never known of a topology.
func (g *group) isSameIn(set *kinds.Set) bool {
	same := func(id manifest.ID, member *kinds.Member) bool {
		other := set.Resolve(id)
		return member != nil && other != nil && other.ID == member.ID && reflect.DeepEqual(other.Data, member.Data)
	}
	return !g.member.Is(coreGroup, clusterKind) && same(g.member.ID, g.member) &&
		!slices.ContainsFunc(g.templates, func(t machineTemplate) bool { return !same(t.id, t.member) }) &&
		!slices.ContainsFunc(g.secrets, func(f field) bool { return !same(f.member.ID, f.member) })
}

// counterpart returns the same group in the other revision, or nil. A Cluster that does not decode stands for all
// its groups.
func counterpart(g *group, others []*group) *group {
	for _, other := range others {
		if other.member.ID == g.member.ID && (other.name == g.name && other.pool == g.pool || other.unreadable) {
			return other
		}
	}
	return nil
}

// effect returns an effect on some of the group's machines.
func (g *group) effect(action kinds.Action, verb string, s size, reasons []kinds.Reason) kinds.Effect {
	effect := kinds.NewEffect(action, g.member, verb+" "+g.machines(s))
	effect.Group = g.name
	effect.Machines, effect.Reasons, effect.Note = s.count(), reasons, notes(s.note(), g.hold)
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
