package owners_test

import "github.com/argocdcmp/argocd-cmp/internal/kinds"

// undeclared are the fields below spec that need no [kinds.Outcome], with spaces between them.
type undeclared struct {
	// computed have an effect that the owner's Effects works out, and refused an error from its Update.
	computed, refused string
	// harmless neither lose nor disturb anything that runs.
	harmless string
}

// undeclaredFields goes by the kind's name.
func undeclaredFields() map[string]undeclared {
	// Cluster API changes these on its machines, or they only steer a later rollout, repair or deletion.
	const inPlace = `metadata deletion minReadySeconds readinessGates remediation healthCheck rollout.strategy
		nodeDrainTimeout nodeVolumeDetachTimeout nodeDeletionTimeout machineHealthCheck strategy rolloutStrategy
		remediationStrategy `
	const workers = "workers.machineDeployments[] workers.machinePools[]"
	const balancers = "apiServerLoadBalancer apiServer.managedLoadBalancer"
	groups := kinds.Under("topology", "controlPlane "+workers)
	machine := kinds.Under("template.spec", "version failureDomain bootstrap infrastructureRef")
	template := undeclared{computed: "template"}
	return map[string]undeclared{
		"Cluster": {
			computed: kinds.Under("topology", "class classNamespace classRef version variables rolloutAfter") +
				kinds.Under(groups, "name class replicas variables failureDomain failureDomains rollout.after"),
			harmless: "paused availabilityGates" + kinds.Under(groups, inPlace) +
				kinds.Under("controlPlaneRef infrastructureRef", "apiGroup apiVersion namespace uid resourceVersion fieldPath"),
		},
		"ClusterClass": {
			computed: "variables patches" +
				kinds.Under("infrastructure controlPlane controlPlane.machineInfrastructure", "ref templateRef") +
				kinds.Under(workers, "class bootstrap infrastructure template failureDomain failureDomains"),
			harmless: "availabilityGates upgrade kubernetesVersions infrastructureNamingStrategy" +
				kinds.Under("controlPlane "+workers, inPlace) +
				kinds.Under("infrastructure controlPlane "+workers, "naming namingStrategy"),
		},
		"MachineDeployment": {
			computed: "replicas rollout.after rolloutAfter" + machine,
			refused:  "clusterName template.spec.clusterName",
			harmless: inPlace + "paused revisionHistoryLimit progressDeadlineSeconds template.metadata" +
				kinds.Under("template.spec", inPlace+"providerID"),
		},
		"MachinePool": {
			computed: "replicas failureDomains" + machine,
			refused:  "clusterName template.spec.clusterName template.spec.taints",
			harmless: "minReadySeconds providerIDList template.metadata" + kinds.Under("template.spec", inPlace+"providerID"),
		},
		"KubeadmControlPlane": {
			computed: "replicas version kubeadmConfigSpec rollout.after rolloutAfter" +
				kinds.Under("machineTemplate machineTemplate.spec", "infrastructureRef"),
			harmless: inPlace + "rollout.before rolloutBefore" + kinds.Under("machineTemplate machineTemplate.spec", inPlace),
		},
		"MachineHealthCheck": {
			refused: "clusterName",
			harmless: `selector checks remediation unhealthyConditions unhealthyMachineConditions maxUnhealthy
				unhealthyRange nodeStartupTimeout remediationTemplate`,
		},
		"KubeadmConfig": {
			computed: `clusterConfiguration initConfiguration joinConfiguration files diskSetup mounts bootCommands users ntp
				format preKubeadmCommands postKubeadmCommands verbosity ignition useExperimentalRetryJoin`,
		},
		"KubeadmConfigTemplate":       template,
		"KubeadmControlPlaneTemplate": template,
		"OpenStackClusterTemplate":    template,
		"OpenStackMachineTemplate":    template,
		"OpenStackCluster": {
			computed: kinds.Under(balancers, "allowedCidrs allowedCIDRs") +
				kinds.Under("bastion", "enabled spec instance availabilityZone"),
			// The webhook lets some of these be filled in with what the cluster has already.
			refused: `nodeCidr dnsNameservers managedSubnets[].cidr managedSubnets[].allocationPools network subnet
				subnets router managedRouter managedNetwork networkMtu networkMTU externalRouterIPs externalNetwork
				externalNetworkId disableExternalNetwork enableExternalNetwork disablePortSecurity tags controlPlaneEndpoint
				disableAPIServerFloatingIP apiServerFloatingIP apiServerFixedIP apiServerPort` +
				kinds.Under("apiServer", "port fixedIP floatingIP enableFloatingIP") +
				kinds.Under(balancers, "enabled additionalPorts provider network subnets availabilityZone flavor"),
		},
		"OpenSearchCluster": {
			computed: "nodePools[].component nodePools[].replicas",
			// Claims are kept and may grow, and bootstrap serves only until the cluster has formed.
			harmless: "bootstrap confMgmt" + kinds.Under("nodePools[]", "diskSize persistence.pvc pdb") +
				kinds.Under("general", "annotations drainDataNodes snapshotRepositories operatorClusterURL") +
				kinds.Under("general.monitoring", `monitoringUserSecret scrapeInterval tlsConfig labels relabelings
					metricRelabelings`) +
				kinds.Under("security.config", "operatorClientCert operatorClientServerName updateJob"),
		},
		"ClusterTemplate":         {harmless: "cost"},
		"ClusterTemplateInstance": {refused: "clusterTemplateRef kubeconfigSecretRef parameters"},
		"ClusterTemplateQuota": {
			computed: "allowedTemplates[].deleteAfter",
			harmless: "budget allowedTemplates[].name allowedTemplates[].count",
		},
		"Config": {harmless: "argoCDNamespace uiEnabled uiImage loginAttemptTimeoutOverride"},
	}
}
