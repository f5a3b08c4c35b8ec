package pipeline

import (
	"fmt"
	"maps"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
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
func (h Hidden) Explains(found finding.Finding) bool {
	if found.Object == nil {
		return false
	}
	// These judge a whole map or list, and so any value in it.
	wholes := []finding.Code{
		finding.InvalidValue, finding.RuleFailed, finding.DuplicateItem, finding.ImmutableField,
	}
	judgesContent := slices.Contains(wholes, found.Code) && len(found.Path) > 0
	for _, hidden := range h[*found.Object] {
		switch {
		case len(hidden) > len(found.Path):
			if judgesContent && hidden.HasPrefix(found.Path) {
				return true
			}
		case found.Path.HasPrefix(hidden):
			structural := []finding.Code{
				finding.UnknownField, finding.WrongType, finding.RepeatedKey, finding.UnstableOutput,
			}
			return !slices.Contains(structural, found.Code)
		}
	}
	return false
}

// without removes the findings that stand-ins explain. An object that had no other error counts as valid.
func (h Hidden) without(in validate.Inspection, objects []manifest.Object) validate.Inspection {
	if len(h) == 0 {
		return in
	}
	data := map[manifest.Ref]map[string]any{}
	for _, object := range objects {
		data[object.Ref()] = object.Data
	}
	cleared := excuse(&in, func(found finding.Finding) bool {
		if found.Object != nil && found.Code == finding.InvalidValue {
			// The API server fills in a field such as targetPort from those beside it.
			found.Path = writtenPart(found.Path, data[*found.Object])
		}
		return h.Explains(found)
	})
	in.Summary.Valid += len(cleared)
	return in
}

// withoutGuessedTypes removes the findings of a wrong type that come from the letters of a stand-in, where the real
// string may be digits that a template prints without quotes. A wrong type keeps an object from the further rules, so
// one that had no other error counts as unchecked.
func withoutGuessedTypes(in validate.Inspection, retyped func() Hidden) validate.Inspection {
	cleared := excuse(&in, func(found finding.Finding) bool {
		isHere := func(at manifest.Path) bool { return slices.Equal(at, found.Path) }
		return found.Code == finding.WrongType && found.Object != nil && slices.ContainsFunc(retyped()[*found.Object], isHere)
	})
	for _, ref := range cleared {
		in.Summary.Unchecked++
		one := validate.KindCounts{{APIVersion: ref.APIVersion, Kind: ref.Kind, Count: 1}}
		in.UncheckedKinds = in.UncheckedKinds.Plus(one)
	}
	return in
}

// excuse removes some findings. It returns the objects that then have no error, and no longer counts them as invalid.
func excuse(in *validate.Inspection, isExcused func(finding.Finding) bool) []manifest.Ref {
	before := invalidObjects(in.Findings)
	in.Findings = slices.DeleteFunc(slices.Clone(in.Findings), isExcused)
	after := invalidObjects(in.Findings)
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

func invalidObjects(drafts []finding.Finding) map[manifest.Ref]bool {
	invalid := map[manifest.Ref]bool{}
	for _, found := range drafts {
		if found.Severity == finding.Error && found.Object != nil {
			invalid[*found.Object] = true
		}
	}
	return invalid
}

// Screen drops the findings that rest on a stand-in, and masks the renders' secrets in the others.
func (d *Draft) Screen() {
	d.Inspection = d.Guessed.without(d.Inspection, d.Objects)
	for i := range d.Findings {
		for _, rendered := range d.renders() {
			d.Findings[i].Mask(rendered.Redact)
		}
	}
}

// UnseenChange says why stand-ins cannot show what has changed since an earlier render. It is empty if they can.
func (d Draft) UnseenChange(base Draft) string {
	const advice = "; without the key, its effect is unknown"
	changed := valuesOnlyIn(d.Encrypted, base.Encrypted)
	for _, value := range slices.Concat(changed, valuesOnlyIn(base.Encrypted, d.Encrypted)) {
		if value.Decides {
			return fmt.Sprintf("the encrypted value %s in %s has changed, and a template branches on it%s",
				value.Key, value.File, advice)
		}
	}
	for _, value := range changed {
		// Another source of the app may be the one that uses the value.
		if !slices.ContainsFunc(changed, func(other sops.Value) bool { return other.ID == value.ID && other.Reaches }) {
			return fmt.Sprintf("the encrypted value %s in %s has changed, and no object shows it%s",
				value.Key, value.File, advice)
		}
	}
	return ""
}

// valuesOnlyIn returns the values whose ciphertext is not among the others.
func valuesOnlyIn(values, others []sops.Value) []sops.Value {
	known := map[string]bool{}
	for _, other := range others {
		known[other.ID] = true
	}
	return slices.DeleteFunc(slices.Clone(values), func(value sops.Value) bool { return known[value.ID] })
}
