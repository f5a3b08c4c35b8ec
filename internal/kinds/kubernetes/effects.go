package kubernetes

import (
	"slices"

	"k8s.io/client-go/kubernetes/scheme"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
)

// IsBuiltIn tells whether an API group is served by Kubernetes itself.
func IsBuiltIn(group string) bool {
	return scheme.Scheme.IsGroupRegistered(group) || group == "apiregistration.k8s.io"
}

// declared has the kinds that take with them what Git cannot bring back.
func declared() []kinds.Declaration {
	loses := func(group, kind, what, note string) kinds.Declaration {
		deleted := kinds.Outcome{Action: kinds.DeleteData, Summary: "deletes " + what + " NAME", Note: note}
		return kinds.Declaration{Group: group, Kind: kind, Deleted: deleted}
	}
	return []kinds.Declaration{
		loses("", "Namespace", "the namespace", "all that it holds is deleted too, whoever made it"),
		loses("", "PersistentVolumeClaim", "the claim",
			"its volume is deleted too, unless that has the reclaim policy Retain"),
		loses("apiextensions.k8s.io", "CustomResourceDefinition", "the CRD",
			"every object of its kind is deleted too, in all namespaces"),
	}
}

func effects(before, after *kinds.Set) []kinds.Effect {
	return slices.Concat(deletedVolumes(before, after), deletedClaims(before, after), restartedPods(before, after))
}

func deletedVolumes(before, after *kinds.Set) []kinds.Effect {
	var found []kinds.Effect
	for _, old := range before.OfKind("", "PersistentVolume") {
		if after.Get(old.ID) == nil && old.Text("spec", "persistentVolumeReclaimPolicy") == "Delete" {
			effect := kinds.NewEffect(kinds.DeleteData, old, "deletes the volume "+old.ID.Name)
			effect.Note = "its reclaim policy is Delete, so its storage goes once no claim is bound to it"
			found = append(found, effect)
		}
	}
	return found
}

// deletedClaims returns the StatefulSets that take the claims of their pods with them.
func deletedClaims(before, after *kinds.Set) []kinds.Effect {
	deletes := func(member *kinds.Member, when string) bool {
		return len(tree.List(member.Data, "spec", "volumeClaimTemplates")) > 0 &&
			member.Text("spec", "persistentVolumeClaimRetentionPolicy", when) == "Delete"
	}
	var found []kinds.Effect
	for _, old := range before.OfKind("apps", "StatefulSet") {
		switch member := after.Get(old.ID); {
		case member == nil && deletes(old, "whenDeleted"):
			effect := kinds.NewEffect(kinds.DeleteData, old, "deletes "+old.ID.String()+" with its claims")
			effect.Note = "it has whenDeleted: Delete"
			found = append(found, effect)
		case member != nil && deletes(member, "whenScaled") && dropsOrdinals(old, member):
			effect := kinds.NewEffect(kinds.DeleteData, member, "deletes the claims of the last pods of "+old.ID.String())
			effect.Reasons, effect.Note = kinds.ChangedFields(old, member, "replicas ordinals"), "it has whenScaled: Delete"
			found = append(found, effect)
		}
	}
	return found
}

func dropsOrdinals(old, member *kinds.Member) bool {
	from, _ := tree.Int(old.Data, "spec", "ordinals", "start")
	to, _ := tree.Int(member.Data, "spec", "ordinals", "start")
	return replicasOf(old) > 0 && (to > from || to+replicasOf(member) < from+replicasOf(old))
}

func replicasOf(member *kinds.Member) int {
	if replicas, given := tree.Int(member.Data, "spec", "replicas"); given {
		return replicas
	}
	return 1
}
