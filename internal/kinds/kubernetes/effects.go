package kubernetes

import (
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
)

func effects(before, after *kinds.Set) []kinds.Effect {
	return slices.Concat(deletedData(before, after), restartedPods(before, after))
}

// deletedData returns the deleted objects that take with them what Git cannot bring back.
func deletedData(before, after *kinds.Set) []kinds.Effect {
	var found []kinds.Effect
	for _, member := range before.All() {
		var what, loss string
		switch {
		case member.Is("", "PersistentVolumeClaim"):
			what, loss = "the claim", "its volume is deleted too, unless that has the reclaim policy Retain"
		case member.Is("", "Namespace"):
			what, loss = "the namespace", "all that it holds is deleted too, whoever made it"
		case member.Is("apiextensions.k8s.io", "CustomResourceDefinition"):
			what, loss = "the CRD", "every object of its kind is deleted too, in all namespaces"
		}
		if what != "" && after.Get(member.ID) == nil {
			effect := kinds.NewEffect(kinds.DeleteData, member, "deletes "+what+" "+member.ID.Name)
			effect.Note = loss
			found = append(found, effect)
		}
	}
	return found
}
