package clusterapi

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// topologyGroups returns the groups of machines that a Cluster's topology asks for.
func topologyGroups(set *kinds.Set, member *kinds.Member) []*group {
	cluster := asCluster(member.Object)
	if cluster == nil || !hasDistinctNames(cluster.Spec.Topology.Workers.MachineDeployments) {
		return []*group{{member: member, unreadable: true}}
	}
	if !cluster.Spec.Topology.IsDefined() {
		return nil
	}
	t := newTopology(set, member, cluster)
	var groups []*group
	// A hosted control plane has no machines.
	if t.class == nil || t.class.Spec.ControlPlane.MachineInfrastructure.TemplateRef.IsDefined() {
		groups = append(groups, t.controlPlaneGroup())
	}
	for i, workers := range cluster.Spec.Topology.Workers.MachineDeployments {
		groups = append(groups, t.workersGroup(tree.Path("spec.topology.workers.machineDeployments").Index(i), &workers))
	}
	for i, pool := range cluster.Spec.Topology.Workers.MachinePools {
		groups = append(groups, t.poolGroup(tree.Path("spec.topology.workers.machinePools").Index(i), &pool))
	}
	for _, g := range groups {
		g.addSecrets(set)
		switch {
		case !sharesApp(set, member):
		case g.name == "":
			g.title = member.ID.Name
		default:
			g.title += " in " + member.ID.Name
		}
	}
	return groups
}

func hasDistinctNames(groups []clusterv1.MachineDeploymentTopology) bool {
	names := map[string]bool{"": true}
	for _, workers := range groups {
		names[workers.Name] = true
	}
	return len(names) == len(groups)+1
}

// newGroup fills in what the control plane and the workers have in common. path leads to the group's own block.
func (t topology) newGroup(path manifest.Path, overrides []clusterv1.ClusterVariable, after metav1.Time) *group {
	own, root := &t.cluster.Spec.Topology, manifest.Keys("spec", "topology")
	g := &group{member: t.member, hold: pause(t.member)}
	g.fields = []field{newField("version", t.member, root.Key("version"), withV(own.Version))}
	g.rolloutAfter = newField("rollout after", t.member, at(path, "rollout.after"), after)
	g.inputs = []field{newField("class", t.member, at(root, "classRef.name"), own.ClassRef.Name)}
	for i, variable := range overrides {
		value := at(path, "variables.overrides").Index(i).Key("value")
		g.inputs = append(g.inputs, newField(variable.Name, t.member, value, variable.Value))
	}
	for i, variable := range own.Variables {
		if !slices.ContainsFunc(overrides, func(v clusterv1.ClusterVariable) bool { return v.Name == variable.Name }) {
			value := root.Key("variables").Index(i).Key("value")
			g.inputs = append(g.inputs, newField(variable.Name, t.member, value, variable.Value))
		}
	}
	if t.class == nil {
		g.unknown = classID(t.member).String() + " is not among the objects"
		return g
	}
	g.inputs = append(g.inputs, newField("patches", t.classMember, manifest.Keys("spec", "patches"), t.class.Spec.Patches))
	for i, variable := range t.class.Spec.Variables {
		value := at(manifest.Keys("spec", "variables").Index(i), "schema.openAPIV3Schema.default")
		label := "default of " + variable.Name
		g.inputs = append(g.inputs, newField(label, t.classMember, value, variable.Schema.OpenAPIV3Schema.Default))
	}
	return g
}

func (t topology) controlPlaneGroup() *group {
	plane, path := &t.cluster.Spec.Topology.ControlPlane, tree.Path("spec.topology.controlPlane")
	g := t.newGroup(path, plane.Variables.Overrides, plane.Rollout.After)
	g.setSize(path, plane.Replicas, nil, nil)
	if t.class == nil {
		return g
	}
	class, classPath := &t.class.Spec.ControlPlane, manifest.Keys("spec", "controlPlane")
	infrastructure := t.copyOf(g, infrastructureRole, classPath.Key("machineInfrastructure"),
		class.MachineInfrastructure.TemplateRef, t.controlPlanePart())
	g.templates = []machineTemplate{infrastructure}
	config := t.copyOf(g, "control plane template", classPath, class.TemplateRef, t.controlPlanePart()).member
	if config == nil {
		return g
	}
	kubeadm := asControlPlaneTemplate(config.Object)
	if kubeadm == nil {
		g.unknown = config.ID.String() + " is not a valid " + controlPlaneTemplateKind
		return g
	}
	spec := &kubeadm.Spec.Template.Spec
	g.kubeadm = &kubeadmConfig{
		member:  config,
		path:    tree.Path("spec.template.spec.kubeadmConfigSpec"),
		spec:    &spec.KubeadmConfigSpec,
		version: t.cluster.Spec.Topology.Version,
	}
	if plane.Rollout.After.IsZero() {
		g.rolloutAfter = newField("rollout after", config, tree.Path("spec.template.spec.rollout.after"), spec.Rollout.After)
	}
	g.pace, g.maxSurge = controlPlanePace(spec.Rollout.Strategy), spec.Rollout.Strategy.RollingUpdate.MaxSurge
	return g
}

func (t topology) workersGroup(path manifest.Path, workers *clusterv1.MachineDeploymentTopology) *group {
	g := t.newGroup(path, workers.Variables.Overrides, workers.Rollout.After)
	g.name, g.title = workers.Name, workers.Name
	g.inputs = append(g.inputs, newField("class of workers", t.member, path.Key("class"), workers.Class))
	class := t.deploymentClass(workers.Class)
	if class == nil {
		class = &clusterv1.MachineDeploymentClass{}
		g.unknown = cmp.Or(g.unknown, classID(t.member).String()+" has no class of workers named "+workers.Class)
	} else {
		own, _ := findWorkerClass(&t.class.Spec, deploymentSort, workers.Class)
		p := t.workersPart(workers, class)
		g.templates = []machineTemplate{
			t.copyOf(g, infrastructureRole, own.path.Key("infrastructure"), own.infrastructure, p),
			t.copyOf(g, bootstrapRole, own.path.Key("bootstrap"), own.bootstrap, p),
		}
	}
	annotations := labels.Merge(class.Metadata.Annotations, workers.Metadata.Annotations)
	g.setSize(path, workers.Replicas, path.Key("metadata"), annotations)
	domain := cmp.Or(workers.FailureDomain, class.FailureDomain)
	g.fields = append(g.fields, newField("failure domain", t.member, path.Key("failureDomain"), domain))
	if strategy := plain(workers.Rollout.Strategy); tree.Blank(strategy) {
		g.setStrategy(plain(class.Rollout.Strategy))
	} else {
		g.setStrategy(strategy)
	}
	for _, annotation := range []string{
		clusterv1.ClusterTopologyDeferUpgradeAnnotation, clusterv1.ClusterTopologyHoldUpgradeSequenceAnnotation,
	} {
		if _, held := workers.Metadata.Annotations[annotation]; held {
			g.hold = cmp.Or(g.hold, "a new version waits while the group has the annotation "+annotation)
		}
	}
	return g
}

// copyOf returns the copy that a group gets of the template that the class names in the block at a path. It notes in
// the group what the copy is made from, and why it cannot be known if that is so.
func (t topology) copyOf(g *group, role string, path manifest.Path, ref templateRef, p part) machineTemplate {
	reference := newField(role, t.classMember, at(path, "templateRef.name"), ref.Name)
	if source := t.set.Resolve(t.templateID(ref)); source != nil {
		content := manifest.Keys("spec", "template", "spec")
		g.inputs = append(g.inputs, field{role, source, content, tree.At(source.Data, content)})
	} else {
		g.inputs = append(g.inputs, reference)
	}
	member, err := t.patched(ref, p)
	if err != nil {
		g.unknown = cmp.Or(g.unknown, err.Error())
	}
	return machineTemplate{reference: reference, member: member}
}
