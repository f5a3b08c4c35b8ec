package kinds

import (
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Reference is a field that names another object.
type Reference struct {
	// Path leads to the name.
	Path manifest.Path
	To   manifest.ID
	// External tells that such an object often comes from outside Git, as a Secret does. Its mere absence is then
	// no finding; only pruning it is.
	External bool
}

// References returns a reference to an object like to for each name that one of the patterns leads to.
// The patterns are those of [tree.Match]. Only a reference to a Secret is External.
func (m *Member) References(to manifest.ID, patterns ...string) []Reference {
	var found []Reference
	for _, pattern := range patterns {
		for path, name := range tree.Match(m.Data, pattern) {
			to.Name = tree.Text(name)
			found = append(found, Reference{Path: path, To: to, External: to.Kind == "Secret"})
		}
	}
	return found
}

// External marks references as ones to objects that often come from outside Git, and returns them.
func External(references []Reference) []Reference {
	for i := range references {
		references[i].External = true
	}
	return references
}

// Beside returns the ID of an object in the member's namespace.
func (m *Member) Beside(group, kind, name string) manifest.ID {
	return manifest.ID{Group: group, Kind: kind, Namespace: m.ID.Namespace, Name: name}
}
