package pipeline

import (
	"maps"
	"slices"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

// Hidden lists, for each object, the fields that depend on a stand-in for an encrypted value.
type Hidden map[manifest.Ref][]manifest.Path

// Plus returns the fields that are in either.
func (h Hidden) Plus(more Hidden) Hidden {
	if len(more) == 0 {
		return h
	}
	all := maps.Clone(more)
	for ref, paths := range h {
		all[ref] = slices.Concat(paths, all[ref])
	}
	return all
}

// Explains tells whether a finding may come from what a stand-in holds. A stand-in has the real value's key and type,
// so findings about those hold.
func (h Hidden) Explains(found validate.Draft) bool {
	if found.Object == nil {
		return false
	}
	// These judge a whole map or list, and so any value in it.
	wholes := []string{"invalid-value", "rule-failed", "duplicate-item", "immutable-field"}
	judgesContent := slices.Contains(wholes, found.Code) && len(found.At) > 0
	for _, hidden := range h[*found.Object] {
		switch {
		case len(hidden) > len(found.At):
			if judgesContent && isPrefix(found.At, hidden) {
				return true
			}
		case isPrefix(hidden, found.At):
			structural := []string{"unknown-field", "wrong-type", "repeated-key", "unstable-output"}
			return !slices.Contains(structural, found.Code)
		}
	}
	return false
}

func isPrefix(prefix, path manifest.Path) bool { return slices.Equal(prefix, path[:len(prefix)]) }

// without removes the findings that stand-ins explain. An object that had no other error counts as valid.
func (h Hidden) without(in validate.Inspection, objects []manifest.Object) validate.Inspection {
	if len(h) == 0 {
		return in
	}
	before := countInvalid(in.Drafts)
	data := map[manifest.Ref]map[string]any{}
	for _, object := range objects {
		data[object.Ref()] = object.Data
	}
	in.Drafts = slices.DeleteFunc(slices.Clone(in.Drafts), func(found validate.Draft) bool {
		if found.Object != nil && found.Code == "invalid-value" {
			// The API server fills in a field such as targetPort from those beside it.
			found.At = writtenPart(found.At, data[*found.Object])
		}
		return h.Explains(found)
	})
	excused := min(before-countInvalid(in.Drafts), in.Summary.Invalid)
	in.Summary.Invalid -= excused
	in.Summary.Valid += excused
	return in
}

// writtenPart cuts a path short where the object ends.
func writtenPart(path manifest.Path, object map[string]any) manifest.Path {
	for len(path) > 0 {
		if _, isWritten := path.Get(object); isWritten {
			break
		}
		path = path[:len(path)-1]
	}
	return path
}

func countInvalid(drafts []validate.Draft) int {
	invalid := map[manifest.Ref]bool{}
	for _, found := range drafts {
		if found.Severity == validate.Error && found.Object != nil {
			invalid[*found.Object] = true
		}
	}
	return len(invalid)
}

// Screen drops the findings that rest on a stand-in, and masks the renders' secrets in the others.
func (d *Draft) Screen() {
	d.Inspection = d.Hidden.without(d.Inspection, d.Objects)
	for _, rendered := range d.Renders {
		for i := range d.Drafts {
			Mask(&d.Drafts[i].Finding, rendered.Redact)
		}
	}
}

// Mask applies a function to each text of a finding that may hold a value.
func Mask(f *validate.Finding, mask func(string) string) {
	f.Path, f.Message, f.Hint = mask(f.Path), mask(f.Message), mask(f.Hint)
	if f.Object != nil {
		object := *f.Object
		object.Namespace, object.Name = mask(object.Namespace), mask(object.Name)
		f.Object = &object
	}
}

// StoodIn lists the encrypted files whose values got stand-ins.
func (d Draft) StoodIn() []string {
	var files []string
	for _, rendered := range d.Renders {
		files = append(files, rendered.StoodIn...)
	}
	return slices.Compact(slices.Sorted(slices.Values(files)))
}
