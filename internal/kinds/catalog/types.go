package catalog

import (
	"reflect"
	"sync"

	kinds "k8s.io/apimachinery/pkg/runtime/schema"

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
			offers = append(offers, typeOffer(t.GroupVersionKind, t.Go, typesLabel+t.Release))
		}
	}
	return offers
})

func typeOffer(gvk kinds.GroupVersionKind, t reflect.Type, label string) offer {
	load := func() (*API, error) { return &API{Label: label, Type: t, Advisory: true}, nil }
	return offer{GroupVersionKind: gvk, label: label, advisory: true, load: load}
}
