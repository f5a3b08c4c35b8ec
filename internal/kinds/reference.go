package kinds

import "github.com/argocdcmp/argocd-cmp/pkg/manifest"

// Reference is a field that names another object.
type Reference struct {
	// Path leads to the name.
	Path manifest.Path
	To   manifest.ID
	// External tells that such an object often comes from outside Git, as a Secret does. Its mere absence is then
	// no finding; only pruning it is.
	External bool
}
