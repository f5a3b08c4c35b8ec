package plan

import (
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/clusterapi"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// deleteDependents follows the cluster's own controllers, which do not ask what Argo CD would keep. They delete what
// a Namespace holds, the objects of a CRD, and the parts of a Cluster.
func (cl *cluster) deleteDependents(before *kinds.Set) {
	var definitions []*kinds.Member
	for _, member := range before.OfKind("apiextensions.k8s.io", definitionKind) {
		if cl.deletes(member.ID) {
			definitions = append(definitions, member)
		}
	}
	for id, c := range cl.removed {
		defines := func(definition *kinds.Member) bool {
			return c.Before.Is(definition.Text("spec", "group"), definition.Text("spec", "names", "kind"))
		}
		switch {
		case c.Kept == "":
		case cl.deletes(manifest.ID{Kind: "Namespace", Name: id.Namespace}):
			c.Fate = review.Fate{Note: "it goes with its Namespace"}
		case slices.ContainsFunc(definitions, defines):
			c.Fate = review.Fate{Note: "it goes with its CRD"}
		}
	}
	for _, c := range cl.removed {
		if owner := clusterapi.ClusterOf(before, c.Before); c.Kept != "" && owner != nil && cl.deletes(owner.ID) {
			c.Fate = review.Fate{Note: "it goes with its Cluster"}
		}
	}
}

// recreateDependents has the parts of a Cluster that is deleted and made again go with it, whatever would keep them.
func (p *planner) recreateDependents(before *kinds.Set) {
	isRecreated := func(c *clusterapi.Cluster) bool { return p.recreated[held{c.App, c.ID}].why != "" }
	if len(p.recreated) == 0 || !slices.ContainsFunc(clusterapi.Clusters(before), isRecreated) {
		return
	}
	for _, member := range before.All() {
		_, isKnown := p.recreated[held{member.App, member.ID}]
		if owner := clusterapi.ClusterOf(before, member); owner != nil && !isKnown {
			if r, found := p.recreated[held{owner.App, owner.ID}]; found {
				p.recreated[held{member.App, member.ID}] = r
			}
		}
	}
}

func (cl *cluster) deletes(id manifest.ID) bool {
	return cl.removed[id] != nil && cl.removed[id].IsDeleted()
}

// kept returns the objects that are no longer rendered and yet stay.
func (cl *cluster) kept(before *kinds.Set) []kinds.App {
	var kept []kinds.App
	for _, member := range before.All() {
		if c := cl.removed[member.ID]; c != nil && c.Kept != "" {
			kept = append(kept, c.From.Part(c.From.Base, member))
		}
	}
	return kept
}
