package clusterapi

import (
	"cmp"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// references returns the objects that one of Cluster API's objects names. It reads the data as it was written, so
// that it works for an object with a wrong type too.
func references(member *kinds.Member) []kinds.Reference {
	var found []kinds.Reference
	for _, pattern := range referencePatterns(member.ID.Kind) {
		for path, ref := range matchHub(member.Object, pattern) {
			to := manifest.ID{
				Group:     cmp.Or(tree.Text(ref, "apiGroup"), manifest.Ref{APIVersion: tree.Text(ref, "apiVersion")}.Group()),
				Kind:      tree.Text(ref, "kind"),
				Namespace: cmp.Or(tree.Text(ref, "namespace"), member.ID.Namespace),
				Name:      tree.Text(ref, "name"),
			}
			found = append(found, kinds.Reference{Path: path.Key("name"), To: to})
		}
	}
	secret := member.Beside("", "Secret", "")
	found = append(found, member.References(member.Beside(coreGroup, clusterKind, ""), "spec.clusterName")...)
	found = append(found, member.References(secret, "spec.template.spec.bootstrap.dataSecretName")...)
	for _, root := range kubeadmRoots() {
		for _, source := range secretSources() {
			found = append(found, member.References(secret, root+source+".name")...)
		}
	}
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
	case deploymentKind, "MachinePool", "MachineSet":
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

// secretSources lead from a kubeadm config to each name and key of a Secret that it reads.
func secretSources() []string {
	return []string{"files[].contentFrom.secret", "users[].passwdFrom.secret"}
}

// classID names the ClusterClass of a Cluster. The name is empty for a Cluster without a topology.
func classID(cluster *kinds.Member) manifest.ID {
	read := func(key string) string {
		return tree.Text(tree.At(cluster.Data, authored(cluster.Object, tree.Path("spec.topology.classRef."+key))))
	}
	namespace := cmp.Or(read("namespace"), cluster.ID.Namespace)
	return manifest.ID{Group: coreGroup, Kind: classKind, Namespace: namespace, Name: read("name")}
}

// target names the object that one of a member's references leads to.
func target(from *kinds.Member, ref clusterv1.ContractVersionedObjectReference) manifest.ID {
	return manifest.ID{Group: ref.APIGroup, Kind: ref.Kind, Namespace: from.ID.Namespace, Name: ref.Name}
}

// ClusterOf returns the Cluster that a member belongs to, or nil if the set lacks it.
func ClusterOf(set *kinds.Set, member *kinds.Member) *kinds.Member {
	if member.Is(coreGroup, clusterKind) {
		return member
	}
	if name := member.Text("spec", "clusterName"); name != "" {
		return set.Resolve(manifest.ID{Group: coreGroup, Kind: clusterKind, Namespace: member.ID.Namespace, Name: name})
	}
	for _, cluster := range set.OfKind(coreGroup, clusterKind) {
		for _, key := range []string{"controlPlaneRef", "infrastructureRef"} {
			ref := tree.Get(cluster.Data, "spec", key)
			if tree.Text(ref, "name") == member.ID.Name && tree.Text(ref, "kind") == member.ID.Kind &&
				cluster.ID.Namespace == member.ID.Namespace {
				return cluster
			}
		}
	}
	return nil
}
