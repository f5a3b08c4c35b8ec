package pipeline

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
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
	data := map[manifest.Ref]map[string]any{}
	for _, object := range objects {
		data[object.Ref()] = object.Data
	}
	cleared := excuse(&in, func(found validate.Draft) bool {
		if found.Object != nil && found.Code == "invalid-value" {
			// The API server fills in a field such as targetPort from those beside it.
			found.At = writtenPart(found.At, data[*found.Object])
		}
		return h.Explains(found)
	})
	in.Summary.Valid += len(cleared)
	return in
}

// withoutGuessedTypes removes the findings of a wrong type that come from the letters of a stand-in, where the real
// string may be digits that a template prints without quotes. A wrong type keeps an object from the further rules, so
// one that had no other error counts as unchecked.
func (r Runner) withoutGuessedTypes(
	ctx context.Context, in validate.Inspection, source Source, rendered render.Result,
) validate.Inspection {
	retyped := sync.OnceValue(func() Hidden { return r.Renderer.Retyped(ctx, source.Request(), rendered) })
	cleared := excuse(&in, func(found validate.Draft) bool {
		isHere := func(at manifest.Path) bool { return slices.Equal(at, found.At) }
		return found.Code == "wrong-type" && found.Object != nil && slices.ContainsFunc(retyped()[*found.Object], isHere)
	})
	for _, ref := range cleared {
		in.Summary.Unchecked++
		one := validate.KindCounts{{APIVersion: ref.APIVersion, Kind: ref.Kind, Count: 1}}
		in.UncheckedKinds = in.UncheckedKinds.Plus(one)
	}
	return in
}

// excuse removes some findings. It returns the objects that then have no error, and no longer counts them as invalid.
func excuse(in *validate.Inspection, isExcused func(validate.Draft) bool) []manifest.Ref {
	before := invalidObjects(in.Drafts)
	in.Drafts = slices.DeleteFunc(slices.Clone(in.Drafts), isExcused)
	after := invalidObjects(in.Drafts)
	maps.DeleteFunc(before, func(ref manifest.Ref, _ bool) bool { return after[ref] })
	cleared := slices.Collect(maps.Keys(before))[:min(len(before), in.Summary.Invalid)]
	in.Summary.Invalid -= len(cleared)
	return cleared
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

func invalidObjects(drafts []validate.Draft) map[manifest.Ref]bool {
	invalid := map[manifest.Ref]bool{}
	for _, found := range drafts {
		if found.Severity == validate.Error && found.Object != nil {
			invalid[*found.Object] = true
		}
	}
	return invalid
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
