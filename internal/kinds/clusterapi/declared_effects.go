package clusterapi

import "github.com/argocdcmp/argocd-cmp/internal/kinds"

// inPlace are the settings of a group that Cluster API changes on its machines, or that only steer a later rollout,
// repair or deletion. They have their names of v1beta2 first, and then those of v1beta1.
const inPlace = `metadata deletion minReadySeconds readinessGates remediation healthCheck rollout.strategy
	nodeDrainTimeout nodeVolumeDetachTimeout nodeDeletionTimeout machineHealthCheck strategy rolloutStrategy
	remediationStrategy`

// groupOutcomes are for the blocks that describe groups of machines. computed are the fields that a Group reads.
func groupOutcomes(blocks, computed string) []kinds.Outcome {
	return []kinds.Outcome{
		kinds.Computed(computed),
		kinds.Harmless(kinds.Under(blocks, inPlace), "no machine is replaced"),
		{
			Fields: kinds.Under(blocks, "taints"), Action: kinds.RestartPods, Uncertain: true,
			Summary: "changes the taints of nodes of NAME", Note: "NoExecute evicts the pods that do not tolerate it",
		},
	}
}

func declared() []kinds.Declaration {
	unused := kinds.Harmless("", "what exists was copied from it, and a reference to it is an error")
	templates := []kinds.Outcome{kinds.Computed("template")}
	machines := kinds.Outcome{Action: kinds.DeleteMachines, Summary: "deletes the machines of NAME"}
	const workers = "workers.machineDeployments[] workers.machinePools[]"
	machineTemplate := kinds.Under("template.spec", "version failureDomain bootstrap infrastructureRef")
	naming := kinds.Outcome{
		Fields: "machineNaming machineNamingStrategy", Action: kinds.NoRollout,
		Summary: "changes only the names of future machines of NAME",
	}
	return []kinds.Declaration{
		{Group: coreGroup, Kind: clusterKind, Deleted: kinds.Computed(""), Changed: append(clusterOutcomes(),
			groupOutcomes("topology.controlPlane"+kinds.Under("topology", workers),
				kinds.Under("topology", "class classNamespace classRef version variables rolloutAfter")+
					kinds.Under("topology.controlPlane"+kinds.Under("topology", workers),
						"name class replicas variables failureDomain failureDomains rollout.after"))...)},
		{Group: coreGroup, Kind: classKind, Deleted: unused, Changed: append(
			groupOutcomes("controlPlane "+workers, "variables patches"+
				kinds.Under("infrastructure controlPlane controlPlane.machineInfrastructure", "ref templateRef")+
				kinds.Under(workers, "class bootstrap infrastructure template failureDomain failureDomains")),
			kinds.Harmless("infrastructureNamingStrategy"+
				kinds.Under("infrastructure controlPlane "+workers, "naming namingStrategy"), "nothing is renamed"),
			kinds.Harmless("availabilityGates upgrade kubernetesVersions", "they steer only status and later upgrades"))},
		{Group: coreGroup, Kind: deploymentKind, Deleted: kinds.Computed(""), Changed: append(
			groupOutcomes("template.spec", "replicas rollout.after rolloutAfter"+machineTemplate), naming,
			kinds.Refused("clusterName template.spec.clusterName"),
			kinds.Outcome{
				Fields: "selector", Action: kinds.Orphan, Uncertain: true, Summary: "may leave the machines of NAME behind",
				Note: "Cluster API ignores a MachineSet that the new selector does not match, and makes another",
			},
			kinds.Harmless(inPlace+" paused revisionHistoryLimit progressDeadlineSeconds template.metadata "+
				"template.spec.providerID", "no machine is replaced"))},
		{Group: coreGroup, Kind: poolKind, Deleted: kinds.Computed(""), Changed: []kinds.Outcome{
			kinds.Computed("replicas failureDomains" + machineTemplate),
			kinds.Refused("clusterName template.spec.clusterName template.spec.taints"),
			kinds.Harmless("minReadySeconds providerIDList template.metadata template.spec.providerID"+
				kinds.Under("template.spec", inPlace), "no machine is replaced"),
		}},
		{Group: controlPlaneGroup, Kind: controlPlaneKind, Deleted: kinds.Computed(""), Changed: append(
			groupOutcomes("machineTemplate machineTemplate.spec", "replicas version kubeadmConfigSpec rollout.after "+
				"rolloutAfter machineTemplate.infrastructureRef machineTemplate.spec.infrastructureRef"), naming,
			kinds.Harmless(inPlace+" rollout.before rolloutBefore", "no machine is replaced before it is due"),
			kinds.Outcome{
				Fields: "kubeadmConfigSpec.clusterConfiguration.dns", Action: kinds.UpgradeAddon,
				Summary: "upgrades CoreDNS in the cluster of NAME",
			})},
		{Group: coreGroup, Kind: healthCheckKind, Deleted: kinds.Harmless("", "the machines stay"),
			Changed: []kinds.Outcome{
				kinds.Refused("clusterName"),
				kinds.Harmless("selector checks remediation unhealthyConditions unhealthyMachineConditions maxUnhealthy "+
					"unhealthyRange nodeStartupTimeout remediationTemplate", "only an unhealthy machine is replaced"),
			}},
		{Group: bootstrapGroup, Kind: configKind, Deleted: unused, Changed: []kinds.Outcome{kinds.Computed(
			`clusterConfiguration initConfiguration joinConfiguration files diskSetup mounts bootCommands users ntp format
			preKubeadmCommands postKubeadmCommands verbosity ignition useExperimentalRetryJoin`)}},
		{Group: bootstrapGroup, Kind: configTemplateKind, Deleted: unused, Changed: templates},
		{Group: controlPlaneGroup, Kind: controlPlaneTemplateKind, Deleted: unused, Changed: templates},
		{Group: coreGroup, Kind: "MachineSet", Deleted: machines},
		{Group: coreGroup, Kind: "Machine", Deleted: machines},
	}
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
		kinds.Harmless(kinds.Under("controlPlaneRef infrastructureRef",
			"apiGroup apiVersion namespace uid resourceVersion fieldPath"), "it names the same object"),
		kinds.Harmless("paused availabilityGates", "no machine is touched"),
	}
}
