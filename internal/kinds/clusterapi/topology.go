package clusterapi

import (
	"cmp"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
)

// clusterPart is the infrastructure, the control plane or one group of workers of a topology.
type clusterPart struct {
	// name is one of the constants that end in Part.
	name string
	// own and class are the part's blocks in the topology and in the class.
	own, class tree.Node
}

// groupParts returns the control plane, and then the workers.
func (c *Cluster) groupParts() []clusterPart {
	parts := []clusterPart{{controlPlanePart, c.topology.At("controlPlane"), c.class.spec.At("controlPlane")}}
	for _, part := range workerParts() {
		for _, own := range workers(c.topology, part) {
			parts = append(parts, clusterPart{part, own, workerClass(c.class.spec, part, own.Text("class"))})
		}
	}
	return parts
}

// topologyGroups returns the groups of machines that a Cluster's topology asks for.
func (c *Cluster) topologyGroups() []*Group {
	names := &verdict{object: c.Object}
	for _, part := range workerParts() {
		names.unique(finding.WebhookTopology, workers(c.topology, part), "name")
	}
	if c.hub.Value == nil || names.faults != nil {
		g := newGroup(c.set, c.Member)
		g.ControlPlane, g.unreadable = true, true
		return []*Group{g}
	}
	var groups []*Group
	for _, p := range c.groupParts() {
		isHosted := p.name == controlPlanePart && c.class.member != nil && !p.class.Has("machineInfrastructure.templateRef")
		if c.HasTopology() && !isHosted {
			groups = append(groups, c.topologyGroup(p))
		}
	}
	return groups
}

func (c *Cluster) topologyGroup(p clusterPart) *Group {
	g := newGroup(c.set, c.Member)
	g.Name, g.ControlPlane, g.pool = p.own.Text("name"), p.name == controlPlanePart, p.name == poolPart
	g.sources, g.inputs = append(g.sources, classID(c.Member)), c.inputs(p)
	g.setVersion(c.topology.At("version"))
	g.setSize(p.own.At("replicas"), p.own, p.class)
	g.rolloutAfter = newField("rollout after", c.Member, p.own.At("rollout.after"))
	g.strategy = p.inherited("rollout.strategy")
	g.Path, g.fields = p.own.Path, []field{
		newField("failure domains", c.Member, p.inherited("failureDomains")),
		newField("failure domain", c.Member, p.inherited("failureDomain")),
	}
	for _, key := range []string{
		clusterv1.ClusterTopologyDeferUpgradeAnnotation, clusterv1.ClusterTopologyHoldUpgradeSequenceAnnotation,
	} {
		if annotation(p.own, key).Value != nil && !g.ControlPlane {
			g.rolloutHold = cmp.Or(g.rolloutHold, "a new version waits while the group has the annotation "+key)
		}
	}
	switch {
	case c.class.member == nil:
		g.unknown = classID(c.Member).String() + " is not among the objects"
	case g.ControlPlane:
		g.templates = []machineTemplate{c.copyOf(g, infrastructureRole, p, p.class.At("machineInfrastructure"))}
		g.setKubeadmTemplate(c.copyOf(g, "control plane template", p, p.class).member)
	case p.class.Value == nil:
		g.unknown = classID(c.Member).String() + " has no class of workers named " + p.own.Text("class")
	default:
		g.templates = []machineTemplate{
			c.copyOf(g, infrastructureRole, p, p.class.At("infrastructure")),
			c.copyOf(g, bootstrapRole, p, p.class.At("bootstrap")),
		}
	}
	g.addSecrets()
	return g
}

// inherited returns a field of the part in the topology, with its class's value if it has none.
func (p clusterPart) inherited(path string) tree.Node {
	field := p.own.At(path)
	if field.Value == nil {
		field.Value = p.class.Get(path)
	}
	return field
}

// inputs returns the fields of the Cluster and of its class that decide how a part's templates are patched.
func (c *Cluster) inputs(p clusterPart) []field {
	inputs := []field{newField("class", c.Member, c.topology.At("classRef.name"))}
	variables := c.given(p)
	for i, variable := range variables {
		if name := variable.Text("name"); indexOf(variables, "name", name) == i {
			inputs = append(inputs, newField(name, c.Member, variable.At("value")))
		}
	}
	for _, patches := range c.class.spec.Each("patches") {
		inputs = append(inputs, newField("patches", c.class.member, patches))
	}
	for _, variable := range c.class.spec.Each("variables[]") {
		inputs = append(inputs, newField("default of "+variable.Text("name"), c.class.member, variable.At(variableDefault)))
	}
	return append(inputs, newField("class of workers", c.Member, p.own.At("class")))
}

// given returns the variables that the topology gives to a part. Of two with one name the first holds.
func (c *Cluster) given(p clusterPart) []tree.Node {
	return append(p.own.Each("variables.overrides[]"), c.topology.Each("variables[]")...)
}

// copyOf returns the copy that a group gets of the template that a block of the class names. It notes in the group
// what the copy is made from, and why it cannot be known if that is so.
func (c *Cluster) copyOf(g *Group, role string, p clusterPart, block tree.Node) machineTemplate {
	reference := newField(role, c.class.member, block.At("templateRef.name"))
	input := reference
	if source := g.resolve(c.templateID(block)); source != nil {
		input = newField(role, source, content(source))
	}
	g.inputs = append(g.inputs, input)
	patched := c.patched(block, p)
	if g.copies = append(g.copies, patched); patched.err != nil {
		g.unknown = cmp.Or(g.unknown, patched.err.Error())
	}
	return machineTemplate{reference: reference, member: patched.member}
}

// setKubeadmTemplate takes the patched template of a topology's control plane, which may be nil.
func (g *Group) setKubeadmTemplate(template *kinds.Member) {
	if template == nil {
		return
	}
	root := hub(template.Object)
	if root.Value == nil || template.ID.Kind != controlPlaneTemplateKind {
		g.unknown = template.ID.String() + " is not a valid " + controlPlaneTemplateKind
		return
	}
	spec := root.At("spec.template.spec")
	g.kubeadm, g.strategy = &kubeadmConfig{template, spec, g.Version()}, spec.At("rollout.strategy")
	if g.rolloutAfter.value == nil {
		g.rolloutAfter = newField("rollout after", template, spec.At("rollout.after"))
	}
}
