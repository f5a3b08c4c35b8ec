package clusterapi

import (
	"cmp"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// references returns the objects that one of Cluster API's objects names. It reads the data as it was written, so
// that it works for an object with a wrong type too.
func references(member *kinds.Member) []kinds.Reference {
	var found []kinds.Reference
	for _, pattern := range referencePatterns(member.ID.Kind) {
		for path, ref := range tree.Match(member.Data, tree.Pattern(authored(member.Object, tree.Path(pattern)))) {
			to := target(ref, cmp.Or(tree.Text(ref, "namespace"), member.ID.Namespace))
			found = append(found, kinds.Reference{Path: path.Key("name"), To: to})
		}
	}
	sources := kinds.Under(kubeadmRoots, secretSources)
	secrets := "spec.template.spec.bootstrap.dataSecretName" + kinds.Under(sources, "name")
	found = append(found, member.References(member.Beside(coreGroup, clusterKind, ""), "spec.clusterName")...)
	found = append(found, member.References(member.Beside("", "Secret", ""), strings.Fields(secrets)...)...)
	if member.Is(coreGroup, clusterKind) {
		path := authored(member.Object, tree.Path("spec.topology.classRef.name"))
		found = append(found, kinds.Reference{Path: path, To: classID(member)})
	}
	return found
}

// referencePatterns lead to the references that give a kind, in the names of v1beta2.
func referencePatterns(kind string) []string {
	switch kind {
	case clusterKind:
		return []string{"spec.infrastructureRef", "spec.controlPlaneRef"}
	case deploymentKind, poolKind, "MachineSet":
		return []string{"spec.template.spec.infrastructureRef", "spec.template.spec.bootstrap.configRef"}
	case "Machine":
		return []string{"spec.infrastructureRef", "spec.bootstrap.configRef"}
	case controlPlaneKind:
		return []string{"spec.machineTemplate.spec.infrastructureRef"}
	case healthCheckKind:
		return []string{"spec.remediation.templateRef"}
	case classKind:
		return []string{
			"spec.infrastructure.templateRef",
			"spec.controlPlane.templateRef",
			"spec.controlPlane.machineInfrastructure.templateRef",
			"spec.controlPlane.healthCheck.remediation.templateRef",
			"spec.workers.machineDeployments[].bootstrap.templateRef",
			"spec.workers.machineDeployments[].infrastructure.templateRef",
			"spec.workers.machineDeployments[].healthCheck.remediation.templateRef",
			"spec.workers.machinePools[].bootstrap.templateRef",
			"spec.workers.machinePools[].infrastructure.templateRef",
		}
	}
	return nil
}

// classID names the ClusterClass of a Cluster. The name is empty for a Cluster without a topology.
func classID(cluster *kinds.Member) manifest.ID {
	id := cluster.Beside(coreGroup, classKind, tree.Text(asWritten(cluster.Object, "spec.topology.classRef.name")))
	id.Namespace = cmp.Or(tree.Text(asWritten(cluster.Object, "spec.topology.classRef.namespace")), id.Namespace)
	return id
}

// UsersOf returns the Clusters of a set that name a ClusterClass. Cluster API refuses to delete one that has any.
func UsersOf(set *kinds.Set, class manifest.ID) (users []*kinds.Member) {
	if class.Group != coreGroup || class.Kind != classKind {
		return nil
	}
	for _, cluster := range set.OfKind(coreGroup, clusterKind) {
		if classID(cluster) == class {
			users = append(users, cluster)
		}
	}
	return users
}

// target names the object that a reference of either version leads to.
func target(ref any, namespace string) manifest.ID {
	group := cmp.Or(tree.Text(ref, "apiGroup"), manifest.Ref{APIVersion: tree.Text(ref, "apiVersion")}.Group())
	return manifest.ID{Group: group, Kind: tree.Text(ref, "kind"), Namespace: namespace, Name: tree.Text(ref, "name")}
}
