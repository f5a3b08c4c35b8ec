package clusterapi

import (
	"fmt"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
)

// taintOutcome is for the blocks that describe groups of machines.
func taintOutcome(blocks string) kinds.Outcome {
	return kinds.Outcome{
		Fields: kinds.Under(blocks, "taints"), Action: kinds.RestartPods, Uncertain: true,
		Summary: "taints running nodes of NAME", Note: "NoExecute evicts the pods that do not tolerate it",
		Unless: func(old, member *kinds.Member) bool {
			had := evictingTaints(old, blocks)
			isNew := func(taint string) bool { return !slices.Contains(had, taint) }
			return !slices.ContainsFunc(evictingTaints(member, blocks), isNew)
		},
	}
}

// evictingTaints describes the taints that reach running nodes and evict pods, each with its group.
func evictingTaints(member *kinds.Member, blocks string) (taints []string) {
	for _, block := range (tree.Node{Value: member.Data}).At("spec").Each(blocks) {
		for _, taint := range block.Each("taints[]") {
			if taint.Text("effect") == "NoExecute" && taint.Text("propagation") != "OnInitialization" {
				taints = append(taints, fmt.Sprint(block.Get("name"), block.Get("class"), taint.Value))
			}
		}
	}
	return taints
}

func declared() []kinds.Declaration {
	machines := kinds.Outcome{Action: kinds.DeleteMachines, Summary: "deletes the machines of NAME"}
	naming := kinds.Outcome{
		Fields: "machineNaming machineNamingStrategy", Action: kinds.NoRollout,
		Summary: "changes only the names of future machines of NAME",
	}
	selector := kinds.Outcome{
		Fields: "selector", Action: kinds.Orphan, Uncertain: true, Summary: "may leave the machines of NAME behind",
		Note: "Cluster API ignores a MachineSet that the new selector does not match, and makes another",
	}
	coreDNS := kinds.Outcome{
		Fields: "kubeadmConfigSpec.clusterConfiguration.dns", Action: kinds.UpgradeAddon,
		Summary: "upgrades CoreDNS in the cluster of NAME",
	}
	all := []kinds.Declaration{
		{Group: coreGroup, Kind: clusterKind,
			Changed: append(clusterOutcomes(), taintOutcome(kinds.Under("topology", groupBlocks)))},
		{Group: coreGroup, Kind: classKind, Changed: []kinds.Outcome{taintOutcome(groupBlocks)}},
		{Group: coreGroup, Kind: deploymentKind, Changed: []kinds.Outcome{taintOutcome("template.spec"), naming, selector}},
		{Group: coreGroup, Kind: poolKind},
		{Group: controlPlaneGroup, Kind: controlPlaneKind,
			Changed: []kinds.Outcome{taintOutcome("machineTemplate machineTemplate.spec"), naming, coreDNS}},
		{Group: coreGroup, Kind: healthCheckKind},
		{Group: coreGroup, Kind: "MachineSet", Deleted: machines},
		{Group: coreGroup, Kind: "Machine", Deleted: machines},
	}
	// Other providers' control planes are no groups, but Cluster API's contract gives them this field.
	shrinks := []kinds.Outcome{{
		Fields: "replicas", Action: kinds.DeleteMachines, Summary: "deletes control plane machines of NAME",
		Unless: func(old, member *kinds.Member) bool { return replicasOf(member) >= replicasOf(old) },
	}}
	for _, kind := range []string{"K0sControlPlane", "KThreesControlPlane", "RKE2ControlPlane", "TalosControlPlane"} {
		all = append(all, kinds.Declaration{Group: controlPlaneGroup, Kind: kind, Deleted: machines, Changed: shrinks})
	}
	return all
}

func replicasOf(plane *kinds.Member) int {
	return max(1, tree.Node{Value: plane.Data}.Int("spec.replicas"))
}

// clusterOutcomes are for the fields of a Cluster outside its topology. No webhook guards them.
func clusterOutcomes() []kinds.Outcome {
	return []kinds.Outcome{
		{
			Fields: kinds.Under("clusterNetwork", "pods services serviceDomain"), Action: kinds.ChangeNetwork,
			Summary: "changes the pod or service network of the cluster NAME",
			Note:    "the running cluster keeps the old one, while addons that read the Cluster get the new one",
		},
		{
			Fields: "controlPlaneEndpoint clusterNetwork.apiServerPort", Action: kinds.ChangeAccess,
			Summary: "changes the API server's address of the cluster NAME",
			Note:    "the machines, certificates and kubeconfigs that exist keep the old one",
		},
		{
			Fields: "controlPlaneRef.name controlPlaneRef.kind", Action: kinds.DeleteData, Uncertain: true,
			Summary: "gives the cluster NAME another control plane", Note: "the new one does not take over etcd's data",
		},
		{
			Fields: "infrastructureRef.name infrastructureRef.kind", Action: kinds.ChangeNetwork,
			Summary: "gives the cluster NAME other infrastructure", Note: "the running machines stay on the old one",
		},
	}
}
