package clusterapi

import "slices"

// rename is one field under its names in v1beta1 and v1beta2, as patterns of [tree.Match]. What lies within the field
// moves with it, unless a longer rename says otherwise.
type rename struct{ v1beta1, v1beta2 string }

func renames(kind string) []rename {
	switch kind {
	case clusterKind:
		enable := rename{"machineHealthCheck.enable", "healthCheck.enabled"}
		return under("spec.topology.", slices.Concat(
			[]rename{{"class", "classRef.name"}, {"classNamespace", "classRef.namespace"}},
			under("controlPlane.", append(topologyRenames(), enable)),
			under("workers.machineDeployments[].", append(workerTopologyRenames(), enable)),
			under("workers.machinePools[].", timeoutRenames()),
		))
	case classKind:
		return under("spec.", classRenames())
	case deploymentKind:
		return under("spec.", slices.Concat(strategyRenames(), under("template.spec.", timeoutRenames()), []rename{
			{"rolloutAfter", "rollout.after"},
			{"machineNamingStrategy", "machineNaming"},
			{"minReadySeconds", "template.spec.minReadySeconds"},
			{"strategy.remediation", "remediation"},
		}))
	case healthCheckKind:
		return under("spec.", healthCheckRenames())
	case controlPlaneKind:
		return under("spec.", append(controlPlaneRenames(),
			rename{"machineTemplate.infrastructureRef", "machineTemplate.spec.infrastructureRef"},
			rename{"machineTemplate.readinessGates", "machineTemplate.spec.readinessGates"},
		))
	case controlPlaneTemplateKind:
		return under("spec.template.spec.", controlPlaneRenames())
	case configKind:
		return under("spec.", kubeadmRenames())
	case configTemplateKind:
		return under("spec.template.spec.", kubeadmRenames())
	}
	return nil
}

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
