package catalog

import (
	"sync"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/owners"
)

// typesLabel begins the label of every kind that is known by its Go types.
const typesLabel = "built-in types, "

// ownersOffers holds the kinds whose owners give Go types for them.
var ownersOffers = sync.OnceValue(func() []offer {
	var offers []offer
	for _, owner := range owners.All() {
		if owner.Types == nil {
			continue
		}
		for _, t := range owner.Types() {
			api := &API{Label: typesLabel + t.Release, Type: t.Go, Advisory: true}
			load := func() (*API, error) { return api, nil }
			offers = append(offers, offer{GroupVersionKind: t.GroupVersionKind, label: api.Label, advisory: true, load: load})
		}
	}
	return offers
})
