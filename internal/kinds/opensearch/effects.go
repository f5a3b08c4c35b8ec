package opensearch

import (
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
)

// effects returns the clusters that are deleted.
func effects(before, after *kinds.Set) []kinds.Effect {
	var found []kinds.Effect
	for _, member := range slices.Concat(before.OfKind(group, clusterKind), before.OfKind(oldGroup, clusterKind)) {
		if after.Get(member.ID) != nil {
			continue
		}
		effect := kinds.NewEffect(kinds.DeleteData, member, "deletes the OpenSearch cluster "+member.ID.Name)
		effect.Note = "its nodes are deleted too, and with them all data that is on no volume claim"
		successor := member.ID
		successor.Group = group
		if after.Get(successor) != nil {
			effect.Note += ", unless the operator has moved them to the new object in " + group + " by then"
		}
		found = append(found, effect)
	}
	return found
}
