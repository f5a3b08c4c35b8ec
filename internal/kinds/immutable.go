package kinds

import (
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Immutable returns the fault for a field that differs between two revisions of an object and may not.
// Its words fit what the author wrote.
func Immutable(before, after manifest.Object, path manifest.Path, hint string) finding.Finding {
	old, value := tree.At(before.Data, path), tree.At(after.Data, path)
	verb := "change"
	switch {
	case old == nil && value != nil:
		verb = "be added"
	case old != nil && value == nil:
		verb = "be removed"
	}
	message := "cannot " + verb + " once the object exists"
	if verb != "change" && tree.Blank(old) && tree.Blank(value) {
		message += ": the cluster tells an empty, false or zero value from an absent one"
	}
	return finding.Finding{Code: finding.ImmutableField, Path: path, Message: message, Hint: hint}
}
