package clusterapi

import (
	"cmp"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
)

// Machines are the groups of one Cluster, the control plane first.
type Machines struct {
	Cluster *kinds.Member
	Groups  []Group
}

// Group is a control plane, a MachineDeployment or a MachinePool, be it an object or a part of a topology.
type Group struct {
	// Member is that object, or the Cluster whose topology has the group.
	Member *kinds.Member
	// Name is the object's, or the one in the topology. A topology's control plane has none.
	Name         string
	ControlPlane bool
	// Min and Max are the autoscaler's range if the group is Autoscaled, and otherwise both are the count.
	// Where Git gives no count they are 1, as Cluster API starts with.
	Min, Max   int
	Autoscaled bool
	// Surge is how many machines a rollout may have beyond Max.
	Surge                  int
	Version, FailureDomain string
	// Template is the infrastructure template, or in a topology the copy with its patches applied. A MachinePool
	// object names its provider's pool in place of a template. It is nil if Unknown says why.
	Template *kinds.Member
	Unknown  string
}

// MachinesOf returns the machines of each Cluster in a set. A group without its Cluster is left out.
func MachinesOf(set *kinds.Set) []Machines {
	groups := map[*kinds.Member][]Group{}
	for _, g := range groupsOf(set, nil) {
		owner := ClusterOf(set, g.member)
		groups[owner] = append(groups[owner], g.exported())
	}
	var clusters []Machines
	for _, member := range set.OfKind(coreGroup, clusterKind) {
		clusters = append(clusters, Machines{Cluster: member, Groups: groups[member]})
	}
	return clusters
}

func (g *group) exported() Group {
	version, _ := labelled(g.fields, "version")
	domain, _ := labelled(g.fields, "failure domain")
	result := Group{
		Member: g.member, Name: g.name, ControlPlane: g.name == "",
		Min: g.size.low, Max: g.size.high, Autoscaled: g.size.autoscaled, Surge: g.surge(),
		Version: tree.Text(version.value), FailureDomain: tree.Text(domain.value),
	}
	if !g.member.Is(coreGroup, clusterKind) {
		result.Name = g.member.ID.Name
	}
	switch {
	case g.unreadable:
		result.Unknown = g.member.ID.String() + " is not valid"
	case g.unknown != "" && g.unknown != providerDecides:
		result.Unknown = g.unknown
	case g.templates[0].member == nil:
		result.Unknown = "the machine template " + tree.Text(g.templates[0].reference.value) + " is not among the objects"
	default:
		result.Template = g.templates[0].member
	}
	return result
}

// surge rounds a percentage up, as Cluster API does. The default is one machine.
func (g *group) surge() int {
	if g.onDelete || g.size.high == 0 {
		return 0
	}
	surge, _ := intstr.GetScaledValueFromIntOrPercent(cmp.Or(g.maxSurge, new(intstr.FromInt(1))), g.size.high, true)
	return max(0, surge)
}
