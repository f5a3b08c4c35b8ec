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

// Cluster API hands a pool to its provider, and has no rule for when the provider replaces a machine.
const providerDecides = "a MachinePool's provider replaces its machines"

func poolGroupOf(set *kinds.Set, member *kinds.Member) *group {
	g := &group{member: member, name: member.ID.Name, pool: true, unknown: providerDecides}
	pool := asPool(member.Object)
	if g.unreadable = pool == nil; g.unreadable {
		return g
	}
	path, machinePath, machine := manifest.Keys("spec"), tree.Path("spec.template.spec"), &pool.Spec.Template.Spec
	g.setTitle(set, pool.Spec.ClusterName)
	g.setSize(path, pool.Spec.Replicas, manifest.Keys("metadata"), pool.Annotations)
	g.fields = []field{newField("version", member, machinePath.Key("version"), withV(machine.Version))}
	g.inputs = []field{
		newField("failure domains", member, path.Key("failureDomains"), pool.Spec.FailureDomains),
		newField("failure domain", member, machinePath.Key("failureDomain"), machine.FailureDomain),
		newField("bootstrap data", member, at(machinePath, "bootstrap.dataSecretName"), machine.Bootstrap.DataSecretName),
	}
	g.addTemplate(set, infrastructureRole, machinePath.Key("infrastructureRef"), machine.InfrastructureRef)
	g.addTemplate(set, bootstrapRole, at(machinePath, "bootstrap.configRef"), machine.Bootstrap.ConfigRef)
	for _, t := range g.templates {
		g.inputs = append(g.inputs, t.reference)
		if t.member != nil {
			g.inputs = append(g.inputs, field{t.id.Kind, t.member, path, t.member.Data["spec"]})
		}
	}
	g.hold = pause(member, ClusterOf(set, member))
	return g
}

func (t topology) poolGroup(path manifest.Path, pool *clusterv1.MachinePoolTopology) *group {
	g := t.newGroup(path, pool.Variables.Overrides, metav1.Time{})
	g.name, g.title, g.pool = pool.Name, pool.Name, true
	g.fields = append(g.fields, newField("class of workers", t.member, path.Key("class"), pool.Class),
		newField("failure domains", t.member, path.Key("failureDomains"), pool.FailureDomains))
	var class workerClass
	if t.class != nil {
		class, _ = findWorkerClass(&t.class.Spec, poolSort, pool.Class)
	}
	annotations := labels.Merge(class.metadata.Annotations, pool.Metadata.Annotations)
	g.setSize(path, pool.Replicas, path.Key("metadata"), annotations)
	if class.name == "" {
		g.unknown = cmp.Or(g.unknown, classID(t.member).String()+" has no class of pools named "+pool.Class)
		return g
	}
	// Patches see a pool as they see a MachineDeployment, under another name.
	p := t.workersPart(&clusterv1.MachineDeploymentTopology{
		Name: pool.Name, Class: pool.Class, Replicas: pool.Replicas, Metadata: pool.Metadata,
	}, &clusterv1.MachineDeploymentClass{Metadata: class.metadata})
	p.overrides, p.builtins = pool.Variables.Overrides, map[string]any{poolSort: p.builtins[deploymentSort]}
	p.selectedBy = func(match clusterv1.PatchSelectorMatch) bool {
		names := func(pattern string) bool { return matchesClass(pattern, pool.Class) }
		return slices.ContainsFunc(classPatterns(match, poolSort), names)
	}
	g.templates = []machineTemplate{
		t.copyOf(g, infrastructureRole, class.path.Key("infrastructure"), class.infrastructure, p),
		t.copyOf(g, bootstrapRole, class.path.Key("bootstrap"), class.bootstrap, p),
	}
	return g
}
