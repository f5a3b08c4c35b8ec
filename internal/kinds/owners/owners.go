// Package owners lists the owners of kinds, and asks them all at once. To add an owner, add it to [All].
package owners

import (
	"sync"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/addons"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/clusterapi"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/clustertemplate"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/kubernetes"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/opensearch"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/openstack"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/orc"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// All returns the owners. No two own the same group.
func All() []kinds.Owner { return all() }

var all = sync.OnceValue(func() []kinds.Owner {
	return []kinds.Owner{
		clusterapi.Owner(),
		openstack.Owner(),
		orc.Owner(),
		opensearch.Owner(),
		clustertemplate.Owner(),
		kubernetes.Owner(),
		addons.Owner(),
	}
})

// Of returns the owner of an API group. All its functions are nil if the group has none.
func Of(group string) kinds.Owner {
	for _, owner := range All() {
		if owner.Owns(group) {
			return owner
		}
	}
	return kinds.Owner{}
}

// Create returns what the object's owner finds wrong with it as a new object.
func Create(object manifest.Object, server kinds.Server) []finding.Finding {
	if create := Of(object.Ref().Group()).Create; create != nil {
		return create(object, server)
	}
	return nil
}

// Update returns what the object's owner finds wrong with a change to it.
func Update(before, after manifest.Object, server kinds.Server) []finding.Finding {
	if update := Of(after.Ref().Group()).Update; update != nil {
		return update(before, after, server)
	}
	return nil
}

// Renamed explains a fault that comes of writing a field as another version of the object's kind has it.
func Renamed(object manifest.Object, fault finding.Finding) (hint string, meant manifest.Path) {
	if renamed := Of(object.Ref().Group()).Renamed; renamed != nil {
		return renamed(object, fault)
	}
	return "", nil
}
