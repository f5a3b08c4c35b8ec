package snapshot

import (
	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/fleet"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Orphan is an Application or an ApplicationSet of another revision, with what it makes of this one's files.
type Orphan struct {
	*App
	makes map[manifest.ID]bool
}

// FollowOrphan renders or expands a node that this revision lacks.
func (s *Snapshot) FollowOrphan(node *fleet.Node) *Orphan {
	s.loader.progress.expect(s.phase(), 1)
	output := s.follow(node, s.InstanceIn(node.Home))
	o := &Orphan{App: s.appOf(node), makes: map[manifest.ID]bool{}}
	for _, object := range output.Objects {
		o.makes[o.idOf(object)] = !apply.Skipped(object)
	}
	for _, found := range output.Deploys {
		o.makes[o.idOf(found.Object)] = true
	}
	return o
}

// Drops tells whether the orphan is known to no longer make an object.
func (o *Orphan) Drops(object manifest.Object) bool {
	return len(o.Failures) == 0 && !o.makes[o.idOf(object)]
}

func (o *Orphan) idOf(object manifest.Object) manifest.ID {
	return kinds.Scopes{}.ID(object, o.Namespace())
}
