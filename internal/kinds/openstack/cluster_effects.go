package openstack

import (
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/clusterapi"
)

// clusterEffects returns the OpenStackClusters that come or go, unless their Cluster does so too and stands for them.
func clusterEffects(before, after *kinds.Set) []kinds.Effect {
	var effects []kinds.Effect
	for _, member := range clustersOnlyIn(before, after) {
		effect := kinds.NewEffect(kinds.DeleteCluster, member, "deletes the infrastructure of the cluster "+member.ID.Name)
		effect.Note = "the provider would then delete the cluster's network, load balancer and security groups"
		effects = append(effects, effect)
	}
	for _, member := range clustersOnlyIn(after, before) {
		summary := "creates the infrastructure of the cluster " + member.ID.Name
		effects = append(effects, kinds.NewEffect(kinds.CreateCluster, member, summary))
	}
	return effects
}

func clustersOnlyIn(set, other *kinds.Set) []*kinds.Member {
	var members []*kinds.Member
	for _, member := range set.OfKind(providerGroup, clusterKind) {
		cluster := clusterapi.ClusterOf(set, member)
		if other.Get(member.ID) == nil && (cluster == nil || other.Get(cluster.ID) != nil) {
			members = append(members, member)
		}
	}
	return members
}
