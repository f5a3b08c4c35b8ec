package clusterapi

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// topology is a Cluster with the ClusterClass from which Cluster API builds it.
type topology struct {
	set     *kinds.Set
	member  *kinds.Member
	cluster *clusterv1.Cluster
	// class is nil if the set lacks it, or if it does not decode.
	class       *clusterv1.ClusterClass
	classMember *kinds.Member
	// definitions holds the class's variables by name. One with a broken schema is nil.
	definitions map[string]*definition
}

func newTopology(set *kinds.Set, member *kinds.Member, cluster *clusterv1.Cluster) topology {
	t := topology{set: set, member: member, cluster: cluster, definitions: map[string]*definition{}}
	if t.classMember = set.Resolve(classID(member)); t.classMember != nil {
		t.class = asClass(t.classMember.Object)
	}
	if t.class != nil {
		for _, variable := range t.class.Spec.Variables {
			t.definitions[variable.Name] = define(variable.Schema.OpenAPIV3Schema)
		}
	}
	return t
}

// deploymentClass returns the class of workers of that name, or nil.
func (t topology) deploymentClass(name string) *clusterv1.MachineDeploymentClass {
	if t.class == nil {
		return nil
	}
	for _, class := range t.class.Spec.Workers.MachineDeployments {
		if class.Class == name {
			return &class
		}
	}
	return nil
}

func (t topology) templateID(ref templateRef) manifest.ID {
	group := ref.GroupVersionKind().Group
	return manifest.ID{Group: group, Kind: ref.Kind, Namespace: t.classMember.ID.Namespace, Name: ref.Name}
}

// part is the infrastructure, the control plane or one group of workers, as the patches of a class see it.
type part struct {
	selectedBy func(clusterv1.PatchSelectorMatch) bool
	overrides  []clusterv1.ClusterVariable
	// builtins are the built-in variables that only this part has.
	builtins map[string]any
}

func (t topology) infrastructurePart() part {
	return part{selectedBy: func(match clusterv1.PatchSelectorMatch) bool { return isTrue(match.InfrastructureCluster) }}
}

// The names that Cluster API generates are not in Git. They stay the same from one revision to the next, so a
// stand-in serves as well.
const generatedName = "generated-name"

func (t topology) controlPlanePart() part {
	plane := &t.cluster.Spec.Topology.ControlPlane
	return part{
		selectedBy: func(match clusterv1.PatchSelectorMatch) bool { return isTrue(match.ControlPlane) },
		overrides:  plane.Variables.Overrides,
		builtins: map[string]any{"controlPlane": map[string]any{
			"name":            generatedName,
			"version":         withV(t.cluster.Spec.Topology.Version),
			"replicas":        plain(plane.Replicas),
			"metadata":        builtinMetadata(t.class.Spec.ControlPlane.Metadata, plane.Metadata),
			"machineTemplate": map[string]any{"infrastructureRef": map[string]any{"name": generatedName}},
		}},
	}
}

func (t topology) workersPart(
	workers *clusterv1.MachineDeploymentTopology, class *clusterv1.MachineDeploymentClass,
) part {
	return part{
		selectedBy: func(match clusterv1.PatchSelectorMatch) bool {
			names := func(pattern string) bool { return matchesClass(pattern, workers.Class) }
			return slices.ContainsFunc(classPatterns(match, deploymentSort), names)
		},
		overrides: workers.Variables.Overrides,
		builtins: map[string]any{deploymentSort: map[string]any{
			"name":              generatedName,
			"topologyName":      workers.Name,
			"class":             workers.Class,
			"version":           withV(t.cluster.Spec.Topology.Version),
			"replicas":          plain(workers.Replicas),
			"metadata":          builtinMetadata(class.Metadata, workers.Metadata),
			"bootstrap":         map[string]any{"configRef": map[string]any{"name": generatedName}},
			"infrastructureRef": map[string]any{"name": generatedName},
		}},
	}
}

func builtinMetadata(class, own clusterv1.ObjectMeta) map[string]any {
	return map[string]any{
		"labels":      plain(labels.Merge(class.Labels, own.Labels)),
		"annotations": plain(labels.Merge(class.Annotations, own.Annotations)),
	}
}

// variables returns what the patches of a part can read.
func (t topology) variables(p part) map[string]any {
	values := map[string]any{}
	for name, d := range t.definitions {
		if value := d.defaulted(nil); value != nil {
			values[name] = value
		}
	}
	for _, variable := range slices.Concat(t.cluster.Spec.Topology.Variables, p.overrides) {
		values[variable.Name] = t.definitions[variable.Name].defaulted(plain(variable.Value))
	}
	network, class := t.cluster.Spec.ClusterNetwork, classID(t.member)
	own := clusterv1.ObjectMeta{Labels: t.cluster.Labels, Annotations: t.cluster.Annotations}
	builtins := map[string]any{"cluster": map[string]any{
		"name":      t.member.ID.Name,
		"namespace": t.member.ID.Namespace,
		"uid":       generatedName,
		"metadata":  builtinMetadata(clusterv1.ObjectMeta{}, own),
		"topology": map[string]any{
			"version":        withV(t.cluster.Spec.Topology.Version),
			"class":          class.Name,
			"classNamespace": class.Namespace,
			"classRef":       map[string]any{"name": class.Name, "namespace": class.Namespace},
		},
		"network": map[string]any{
			"serviceDomain": network.ServiceDomain,
			"services":      plain(network.Services.CIDRBlocks),
			"pods":          plain(network.Pods.CIDRBlocks),
		},
	}}
	maps.Copy(builtins, p.builtins)
	values["builtin"] = builtins
	return values
}

// everyBuiltin returns the built-in variables of all parts, without their values.
func everyBuiltin() map[string]any {
	t := topology{member: &kinds.Member{}, cluster: &clusterv1.Cluster{}, class: &clusterv1.ClusterClass{}}
	builtins := tree.Map(t.variables(t.controlPlanePart()), "builtin")
	workers := t.workersPart(&clusterv1.MachineDeploymentTopology{}, &clusterv1.MachineDeploymentClass{})
	builtins[deploymentSort], builtins[poolSort] = workers.builtins[deploymentSort], workers.builtins[deploymentSort]
	return builtins
}

// withV adds the v that the webhooks add to a version.
func withV(version string) string {
	if version == "" {
		return ""
	}
	return "v" + strings.TrimPrefix(version, "v")
}
