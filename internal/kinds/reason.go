package kinds

import (
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Reasons returns the fields below a path that differ between two revisions of an object. Each is labelled by its
// name from that path on.
func Reasons(before, after manifest.Object, below manifest.Path) []Reason {
	return FieldReasons(after.Ref(), below, "", tree.At(before.Data, below), tree.At(after.Data, below))
}

// FieldReasons returns a reason for each part of a field that differs. Their labels go on from that of the field.
func FieldReasons(object manifest.Ref, path manifest.Path, label string, from, to any) []Reason {
	var reasons []Reason
	for _, change := range tree.Changes(nil, from, to) {
		name := label + "." + change.Name
		if label == "" || change.Name == "" || change.Name[0] == '[' {
			name = label + change.Name
		}
		at := slices.Concat(path, change.Path)
		reasons = append(reasons, Reason{Label: name, Object: object, Path: at, From: change.From, To: change.To})
	}
	return reasons
}
