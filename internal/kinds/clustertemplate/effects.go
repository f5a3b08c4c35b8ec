package clustertemplate

import (
	"cmp"
	"time"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
)

func declared() []kinds.Declaration {
	recipe := []kinds.Outcome{
		{
			Fields: "clusterDefinition clusterSetup skipClusterRegistration", Action: kinds.NoRollout,
			Summary: "changes only future clusters of the template NAME",
			Note:    "an instance is deleted by what its template then names, so an older one may leave its parts behind",
		},
	}
	gone := kinds.Outcome{
		Action: kinds.DeleteObject, Summary: "deletes the template NAME",
		Note: "an instance of it that is deleted afterwards leaves its Applications behind",
	}
	return []kinds.Declaration{
		{Group: group, Kind: templateKind, Deleted: gone, Changed: recipe},
		{Group: group, Kind: setupKind, Deleted: gone, Changed: recipe},
		{Group: group, Kind: instanceKind},
		{Group: group, Kind: quotaKind},
	}
}

func effects(before, after *kinds.Set) []kinds.Effect {
	var found []kinds.Effect
	for _, old := range before.OfKind(group, instanceKind) {
		if after.Get(old.ID) != nil {
			continue
		}
		effect := kinds.NewEffect(kinds.DeleteCluster, old, "deletes the cluster "+old.ID.Name)
		if templateOf(old).Kind == setupKind {
			effect = kinds.NewEffect(kinds.DeleteAddon, old, "removes what "+old.ID.String()+" set up in its cluster")
		}
		effect.Note = "the operator deletes the instance's Applications, with all that they deploy"
		found = append(found, effect)
	}
	for _, member := range after.OfKind(group, instanceKind) {
		if before.Get(member.ID) == nil && templateOf(member).Kind == templateKind {
			found = append(found, kinds.NewEffect(kinds.CreateCluster, member, "creates the cluster "+member.ID.Name))
		}
	}
	for _, quota := range after.OfKind(group, quotaKind) {
		if reasons := shorterLives(before.Get(quota.ID), quota); len(reasons) > 0 {
			found = append(found, kinds.Outcome{
				Action: kinds.DeleteCluster, Summary: "may delete clusters under the quota NAME", Uncertain: true,
				Note: "the operator deletes each instance that is older than deleteAfter",
			}.On(quota, reasons))
		}
	}
	return found
}

// shorterLives returns the limits on the age of instances that a quota gains or lowers. old is nil for a new quota.
func shorterLives(old, quota *kinds.Member) []kinds.Reason {
	var reasons []kinds.Reason
	for path, allowed := range tree.Match(quota.Data, "spec.allowedTemplates[]") {
		reason := kinds.Reason{Object: quota.Ref(), Path: path.Key("deleteAfter"), To: tree.Get(allowed, "deleteAfter")}
		for _, earlier := range tree.List(cmp.Or(old, &kinds.Member{}).Data, "spec", "allowedTemplates") {
			if tree.Text(earlier, "name") == tree.Text(allowed, "name") {
				reason.From = tree.Get(earlier, "deleteAfter")
			}
		}
		from, noEarlier := time.ParseDuration(tree.Text(reason.From))
		if to, err := time.ParseDuration(tree.Text(reason.To)); err == nil && (noEarlier != nil || to < from) {
			reasons = append(reasons, reason)
		}
	}
	return reasons
}
