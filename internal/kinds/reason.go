package kinds

import (
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Reasons returns the fields below a path that differ between two revisions of an object. Each is labelled by its
// name from that path on.
func Reasons(before, after manifest.Object, below manifest.Path) []Reason {
	var reasons []Reason
	for _, change := range tree.Changes(nil, tree.At(before.Data, below), tree.At(after.Data, below)) {
		path := slices.Concat(below, change.Path)
		reason := Reason{Label: change.Name, Object: after.Ref(), Path: path, From: change.From, To: change.To}
		reasons = append(reasons, reason)
	}
	return reasons
}
