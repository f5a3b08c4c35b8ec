package clusterapi

import (
	"maps"
	"slices"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// againstClass applies the webhook's rules for a Cluster that depend on its ClusterClass.
func (v *verdict) againstClass(before, after *kinds.Set, member *kinds.Member) {
	cluster := asCluster(member.Object)
	if cluster == nil || !cluster.Spec.Topology.IsDefined() {
		return
	}
	t := newTopology(after, member, cluster)
	if earlier := before.Get(member.ID); earlier != nil {
		if old := asCluster(earlier.Object); old != nil {
			v.topologyUpdate(newTopology(before, earlier, old), t)
		}
	}
	if t.class == nil {
		return
	}
	versions := t.class.Spec.KubernetesVersions
	if len(versions) > 0 && !slices.Contains(versions, withV(cluster.Spec.Topology.Version)) {
		message := "must be one of the kubernetesVersions of " + t.classMember.ID.String()
		v.refuse(finding.WebhookVersion, tree.Path("spec.topology.version"), message, "")
	}
	v.controlPlaneAgainstClass(t)
	v.workersAgainstClass(t)
	v.variablesAgainstClass(t)
}

func (v *verdict) topologyUpdate(old, t topology) {
	// A class that plans upgrades takes its clusters through the versions between.
	plansUpgrades := t.class != nil &&
		(len(t.class.Spec.KubernetesVersions) > 0 || t.class.Spec.Upgrade.External.GenerateUpgradePlanExtension != "")
	if from, to := checkedVersions(old.cluster, t.cluster); from != nil && !plansUpgrades {
		v.minorStep(tree.Path("spec.topology.version"), from, to)
	}
	if old.class == nil || t.class == nil || old.classMember.ID == t.classMember.ID {
		return
	}
	for _, path := range changedKinds(&old.class.Spec, &t.class.Spec) {
		message := "cannot change to a class that has another kind in " + authored(t.classMember.Object, path).String()
		v.refuse(finding.WebhookTopology, tree.Path("spec.topology.classRef.name"),
			message, "make the change in a new cluster")
	}
}

const undefinedCheck = "turns on a health check that neither the Cluster nor its class defines"

func (v *verdict) controlPlaneAgainstClass(t topology) {
	path := tree.Path("spec.topology.controlPlane.healthCheck")
	check, class := &t.cluster.Spec.Topology.ControlPlane.HealthCheck, &t.class.Spec.ControlPlane
	if check.IsDefined() && !class.MachineInfrastructure.TemplateRef.IsDefined() {
		v.refuse(finding.WebhookHealthCheck, path, "needs a class whose control plane has machineInfrastructure", "")
	}
	if isTrue(check.Enabled) && !check.IsDefined() && !class.HealthCheck.IsDefined() {
		v.refuse(finding.WebhookHealthCheck, path.Key("enabled"), undefinedCheck, "")
	}
}

func (v *verdict) workersAgainstClass(t topology) {
	list := tree.Path("spec.topology.workers.machineDeployments")
	for i, workers := range t.cluster.Spec.Topology.Workers.MachineDeployments {
		v.workerClassExists(list.Index(i), t, deploymentSort, workers.Class)
		class := t.deploymentClass(workers.Class)
		if class == nil {
			continue
		}
		if isTrue(workers.HealthCheck.Enabled) && !workers.HealthCheck.IsDefined() && !class.HealthCheck.IsDefined() {
			v.refuse(finding.WebhookHealthCheck, at(list.Index(i), "healthCheck.enabled"), undefinedCheck, "")
		}
		if workers.Replicas != nil && mentionsAutoscaler(class.Metadata.Annotations) {
			const message = "cannot be set, since the class of these workers has the autoscaler's annotations"
			v.refuse(finding.WebhookReplicas, list.Index(i).Key("replicas"), message, "")
		}
	}
	for i, pool := range t.cluster.Spec.Topology.Workers.MachinePools {
		v.workerClassExists(tree.Path("spec.topology.workers.machinePools").Index(i), t, poolSort, pool.Class)
	}
}

func (v *verdict) workerClassExists(path manifest.Path, t topology, sort, name string) {
	var names []string
	for _, workers := range workerClasses(&t.class.Spec) {
		if workers.sort == sort {
			names = append(names, workers.name)
		}
	}
	if !slices.Contains(names, name) {
		message := "names no class of workers in " + t.classMember.ID.String()
		v.refuse(finding.WebhookTopology, path.Key("class"), message, kinds.DidYouMean(name, names))
	}
}

func (v *verdict) variablesAgainstClass(t topology) {
	own := &t.cluster.Spec.Topology
	path := manifest.Keys("spec", "topology")
	for _, variable := range t.class.Spec.Variables {
		given := slices.ContainsFunc(own.Variables, func(v clusterv1.ClusterVariable) bool { return v.Name == variable.Name })
		if isTrue(variable.Required) && !given && variable.Schema.OpenAPIV3Schema.Default == nil {
			message := "lacks the variable " + variable.Name + ", which " + t.classMember.ID.String() + " requires"
			v.refuse(finding.WebhookTopology, path.Key("variables"), message, "")
		}
	}
	v.values(path.Key("variables"), t, own.Variables)
	v.values(at(path, "controlPlane.variables.overrides"), t, own.ControlPlane.Variables.Overrides)
	for i, workers := range own.Workers.MachineDeployments {
		v.values(at(at(path, "workers.machineDeployments").Index(i), "variables.overrides"), t, workers.Variables.Overrides)
	}
	for i, pool := range own.Workers.MachinePools {
		v.values(at(at(path, "workers.machinePools").Index(i), "variables.overrides"), t, pool.Variables.Overrides)
	}
}

func (v *verdict) values(list manifest.Path, t topology, variables []clusterv1.ClusterVariable) {
	// An extension may define more variables than the class itself shows.
	extended := slices.ContainsFunc(t.class.Spec.Patches, func(patch clusterv1.ClusterClassPatch) bool {
		return patch.External != nil && patch.External.DiscoverVariablesExtension != ""
	})
	for i, variable := range variables {
		d, defined := t.definitions[variable.Name]
		switch {
		case d != nil:
			v.value(finding.WebhookTopology, list.Index(i).Key("value"), d, plain(variable.Value))
		case !defined && !extended:
			hint := kinds.DidYouMean(variable.Name, slices.Sorted(maps.Keys(t.definitions)))
			v.refuse(finding.WebhookTopology, list.Index(i).Key("name"), "names no variable of "+t.classMember.ID.String(), hint)
		}
	}
}
