package clusterapi

import (
	"slices"
	"sync"
)

// rename is one field under its names in v1beta1 and v1beta2, as patterns of [tree.Match]. What lies within the field
// moves with it, unless a longer rename says otherwise.
type rename struct{ v1beta1, v1beta2 string }

func renames(kind string) []rename { return renamesByKind()[kind] }

var renamesByKind = sync.OnceValue(func() map[string][]rename {
	enable := rename{"machineHealthCheck.enable", "healthCheck.enabled"}
	machine := append(under("template.spec.", timeoutRenames()),
		rename{"minReadySeconds", "template.spec.minReadySeconds"})
	return map[string][]rename{
		clusterKind: under("spec.topology.", slices.Concat(
			[]rename{{"class", "classRef.name"}, {"classNamespace", "classRef.namespace"}},
			under("controlPlane.", append(topologyRenames(), enable)),
			under("workers.machineDeployments[].", append(workerTopologyRenames(), enable)),
			under("workers.machinePools[].", timeoutRenames()),
		)),
		classKind: under("spec.", classRenames()),
		deploymentKind: under("spec.", slices.Concat(strategyRenames(), machine, []rename{
			{"rolloutAfter", "rollout.after"},
			{"machineNamingStrategy", "machineNaming"},
			{"strategy.remediation", "remediation"},
		})),
		poolKind:        under("spec.", slices.Clone(machine)),
		healthCheckKind: under("spec.", healthCheckRenames()),
		controlPlaneKind: under("spec.", append(controlPlaneRenames(),
			rename{"machineTemplate.infrastructureRef", "machineTemplate.spec.infrastructureRef"},
			rename{"machineTemplate.readinessGates", "machineTemplate.spec.readinessGates"},
		)),
		controlPlaneTemplateKind: under("spec.template.spec.", controlPlaneRenames()),
		configKind:               under("spec.", kubeadmRenames()),
		configTemplateKind:       under("spec.template.spec.", kubeadmRenames()),
	}
})

func under(prefix string, renames []rename) []rename {
	return moved(prefix, prefix, renames)
}

func moved(oldPrefix, hubPrefix string, renames []rename) []rename {
	for i, r := range renames {
		renames[i] = rename{oldPrefix + r.v1beta1, hubPrefix + r.v1beta2}
	}
	return renames
}

func timeoutRenames() []rename {
	return []rename{
		{"nodeDrainTimeout", "deletion.nodeDrainTimeoutSeconds"},
		{"nodeDeletionTimeout", "deletion.nodeDeletionTimeoutSeconds"},
		{"nodeVolumeDetachTimeout", "deletion.nodeVolumeDetachTimeoutSeconds"},
	}
}

func strategyRenames() []rename {
	return []rename{{"strategy", "rollout.strategy"}, {"strategy.rollingUpdate.deletePolicy", "deletion.order"}}
}

func healthCheckRenames() []rename {
	return []rename{
		{"nodeStartupTimeout", "checks.nodeStartupTimeoutSeconds"},
		{"unhealthyConditions", "checks.unhealthyNodeConditions"},
		{"unhealthyConditions[].timeout", "checks.unhealthyNodeConditions[].timeoutSeconds"},
		{"unhealthyMachineConditions", "checks.unhealthyMachineConditions"},
		{"maxUnhealthy", "remediation.triggerIf.unhealthyLessThanOrEqualTo"},
		{"unhealthyRange", "remediation.triggerIf.unhealthyInRange"},
		{"remediationTemplate", "remediation.templateRef"},
	}
}

// topologyRenames are those of a control plane or a worker group, in a Cluster and in its class alike.
func topologyRenames() []rename {
	renames := append(timeoutRenames(), rename{"machineHealthCheck", "healthCheck"})
	return append(renames, moved("machineHealthCheck.", "healthCheck.", healthCheckRenames())...)
}

func workerTopologyRenames() []rename {
	inFlight := rename{"strategy.remediation.maxInFlight", "healthCheck.remediation.maxInFlight"}
	return append(slices.Concat(topologyRenames(), strategyRenames()), inFlight)
}

func classRenames() []rename {
	templates := []rename{
		{"template.metadata", "metadata"},
		{"template.bootstrap.ref", "bootstrap.templateRef"},
		{"template.infrastructure.ref", "infrastructure.templateRef"},
		{"namingStrategy", "naming"},
	}
	return slices.Concat(
		under("controlPlane.", topologyRenames()),
		under("workers.machineDeployments[].", slices.Concat(workerTopologyRenames(), templates)),
		under("workers.machinePools[].", slices.Concat(timeoutRenames(), templates)),
		[]rename{
			{"variables[].metadata", "variables[].deprecatedV1Beta1Metadata"},
			{"infrastructure.ref", "infrastructure.templateRef"},
			{"infrastructureNamingStrategy", "infrastructure.naming"},
			{"controlPlane.ref", "controlPlane.templateRef"},
			{"controlPlane.machineInfrastructure.ref", "controlPlane.machineInfrastructure.templateRef"},
			{"controlPlane.namingStrategy", "controlPlane.naming"},
			{"patches[].external.generateExtension", "patches[].external.generatePatchesExtension"},
			{"patches[].external.validateExtension", "patches[].external.validateTopologyExtension"},
		},
	)
}

func controlPlaneRenames() []rename {
	return slices.Concat(
		under("kubeadmConfigSpec.", kubeadmRenames()),
		moved("machineTemplate.", "machineTemplate.spec.", append(timeoutRenames(), rename{"taints", "taints"})),
		[]rename{
			{"rolloutAfter", "rollout.after"},
			{"rolloutBefore", "rollout.before"},
			{"rolloutStrategy", "rollout.strategy"},
			{"machineNamingStrategy", "machineNaming"},
			{"remediationStrategy", "remediation"},
			{"remediationStrategy.retryPeriod", "remediation.retryPeriodSeconds"},
			{"remediationStrategy.minHealthyPeriod", "remediation.minHealthyPeriodSeconds"},
		},
	)
}

func kubeadmRenames() []rename {
	const timeout, seconds = "clusterConfiguration.apiServer.timeoutForControlPlane", healthCheckTimeout
	return []rename{
		{timeout, "initConfiguration.timeouts." + seconds},
		{timeout, "joinConfiguration.timeouts." + seconds},
		{"joinConfiguration.discovery.timeout", "joinConfiguration.timeouts.tlsBootstrapSeconds"},
		{"initConfiguration.bootstrapTokens[].ttl", "initConfiguration.bootstrapTokens[].ttlSeconds"},
	}
}
