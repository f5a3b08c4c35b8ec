package plan

import (
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/fleet"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// followOrphans follows each Application and ApplicationSet that leaves Git and stays in the cluster, since it goes on
// syncing. The base has each app after its parent, which may be an orphan that deletes it.
func (p *planner) followOrphans(follow func(*fleet.Node) *snapshot.Orphan) {
	sets := map[string]*snapshot.Orphan{}
	for _, base := range p.Base.Apps {
		a := p.byName[base.Name]
		if a == nil || a.Base != base || a.Now != nil || a.NotCompared != "" || base.Application().Data == nil {
			continue
		}
		if set := base.Node.Set(); set != nil && a.Set.Data == nil && fateOfApplication(a).Kept != "" {
			if sets[set.ID] == nil {
				sets[set.ID] = follow(set)
			}
			a.Set, a.LeavesOrphanedSet = set.Object, sets[set.ID].Drops(base.Application())
		}
		if fateOfApplication(a).Kept != "" {
			a.Orphan = follow(base.Node)
		}
	}
}

// underOrphan is the fate of an object whose Application stays. One that fails to render prunes nothing.
func underOrphan(orphan *snapshot.Orphan, object manifest.Object, stays review.Fate) review.Fate {
	const note = "its Application is left in place, and goes on syncing"
	if orphan == nil {
		return stays
	} else if cause := orphan.Cause(); cause == finding.Skipped || cause == finding.Unavailable {
		return review.Fate{Note: note + "; what it renders now is not known: " + orphan.Trouble()}
	}
	if fate := pruning(orphan.App, object); fate.Kept == "" && orphan.Drops(object) {
		return review.Fate{Note: notes(note, fate.Note)}
	}
	return stays
}

// addOrphanedClaims tells of the claims that outlive their StatefulSet. They bear its name, so no other adopts them.
func (p *planner) addOrphanedClaims(cl *review.Cluster) {
	deletesCluster := func(effect report.Effect) bool { return effect.Action == kinds.DeleteCluster }
	for _, c := range cl.Changes {
		if !c.IsDeleted() || !c.Before.Is("apps", "StatefulSet") ||
			len(tree.List(c.Before.Data, "spec", "volumeClaimTemplates")) == 0 ||
			c.Before.Text("spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete" {
			continue
		}
		deletesNamespace := func(other *review.Change) bool {
			return other.IsDeleted() && other.Before.ID == manifest.ID{Kind: "Namespace", Name: c.Before.ID.Namespace}
		}
		if slices.ContainsFunc(cl.Changes, deletesNamespace) ||
			c.From.Base.IsAddon() && c.From.Parent != nil && slices.ContainsFunc(c.From.Parent.Effects, deletesCluster) {
			continue
		}
		orphan := kinds.NewEffect(kinds.Orphan, c.Before, "orphans the claims of "+c.Before.ID.String())
		orphan.Note = "they stay in the cluster, and a StatefulSet of another name starts with empty ones"
		c.From.Effects = append(c.From.Effects, p.show(orphan))
	}
}
