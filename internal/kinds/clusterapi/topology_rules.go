package clusterapi

import (
	"maps"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
)

// topologyFaults applies the webhook's rules for a Cluster that depend on its ClusterClass. old may be nil.
func (c *Cluster) topologyFaults(old *Cluster) []finding.Finding {
	v := &verdict{object: c.Object}
	if old != nil {
		v.topologyUpdate(old, c)
	}
	if c.class.member == nil {
		return v.faults
	}
	class, version := c.class.member.ID.String(), c.topology.At("version")
	versions := tree.List(c.class.spec.Value, "kubernetesVersions")
	if versions != nil && !slices.Contains(versions, withV(version.Value)) {
		v.refuse(finding.WebhookVersion, version, "must be one of the kubernetesVersions of "+class, "")
	}
	given := c.topology.Each("variables[]")
	for _, variable := range c.class.spec.Each("variables[]") {
		name := variable.Text("name")
		if variable.Get("required") == true && indexOf(given, "name", name) < 0 && !variable.Has(variableDefault) {
			message := "lacks the variable " + name + ", which " + class + " requires"
			v.refuse(finding.WebhookTopology, c.topology.At("variables"), message, "")
		}
	}
	for _, p := range c.groupParts() {
		v.againstClass(p, c.class)
		given = append(given, p.own.Each("variables.overrides[]")...)
	}
	v.values(given, c.class)
	return v.faults
}

func (v *verdict) topologyUpdate(old, c *Cluster) {
	// A class that plans upgrades takes its clusters through the versions between.
	plansUpgrades := c.class.spec.Each("kubernetesVersions upgrade.external.generateUpgradePlanExtension") != nil
	if !plansUpgrades && !forcesVersion(c.hub) {
		v.minorStep(old.topology.Text("version"), c.topology.At("version"))
	}
	if old.class.member == nil || c.class.member == nil {
		return
	}
	if old.class.member.ID == c.class.member.ID {
		// Each of the two webhooks compares its object with the other one as the cluster has it.
		if dropped, added := old.classMissingIn(c), c.classMissingIn(old); dropped.Value != nil && added.Value != nil {
			v.refuse(finding.WebhookTopology, added, "is new in "+c.class.member.ID.String()+", which also drops the class "+
				tree.Text(dropped.Value)+" that this Cluster still uses, so each of the two updates is refused before the other",
				"keep the old class of workers in this change, and remove it in the next")
		}
		return
	}
	for _, ref := range changedKinds(old.class.spec, c.class.spec) {
		message := "cannot change to a class that has another kind in " + authored(c.class.member.Object, ref.Path).String()
		v.refuse(finding.WebhookTopology, c.topology.At("classRef.name"), message, "make the change in a new cluster")
	}
}

// classMissingIn returns a class of workers that the topology names, and that another revision's ClusterClass lacks.
func (c *Cluster) classMissingIn(other *Cluster) tree.Node {
	for _, p := range c.groupParts()[1:] {
		if p.class.Value != nil && workerClass(other.class.spec, p.name, p.own.Text("class")).Value == nil {
			return p.own.At("class")
		}
	}
	return tree.Node{}
}

// againstClass compares the control plane, or a group of workers, with what its class has for it.
func (v *verdict) againstClass(p clusterPart, class clusterClass) {
	if p.name != controlPlanePart && p.class.Value == nil {
		var names []string
		for _, known := range workers(class.spec, p.name) {
			names = append(names, known.Text("class"))
		}
		message := "names no class of workers in " + class.member.ID.String()
		v.refuse(finding.WebhookTopology, p.own.At("class"), message, kinds.DidYouMean(p.own.Text("class"), names))
		return
	}
	check := p.own.At("healthCheck")
	isDefined := check.Has("checks") || check.Has("remediation")
	if isDefined && p.name == controlPlanePart && !p.class.Has("machineInfrastructure.templateRef") {
		v.refuse(finding.WebhookHealthCheck, check, "needs a class whose control plane has machineInfrastructure", "")
	}
	if check.Get("enabled") == true && !isDefined && !p.class.Has("healthCheck") {
		const message = "turns on a health check that neither the Cluster nor its class defines"
		v.refuse(finding.WebhookHealthCheck, check.At("enabled"), message, "")
	}
	if p.name == deploymentPart && p.own.Has("replicas") && mentionsAutoscaler(p.class) {
		const message = "cannot be set, since the class of these workers has the autoscaler's annotations"
		v.refuse(finding.WebhookReplicas, p.own.At("replicas"), message, "")
	}
	if p.name == poolPart && (p.own.Has("taints") || p.class.Has("taints")) {
		v.refuse(finding.WebhookTaint, p.own, "has taints, here or in its class, and "+noPoolTaints, "")
	}
}

func (v *verdict) values(variables []tree.Node, class clusterClass) {
	for _, variable := range variables {
		switch d, isDefined := class.definitions[variable.Text("name")]; {
		case d != nil:
			v.value(finding.WebhookTopology, variable.At("value"), d)
		case !isDefined && !class.isExtended:
			hint := kinds.DidYouMean(variable.Text("name"), slices.Sorted(maps.Keys(class.definitions)))
			v.refuse(finding.WebhookTopology, variable.At("name"), "names no variable of "+class.member.ID.String(), hint)
		}
	}
}
