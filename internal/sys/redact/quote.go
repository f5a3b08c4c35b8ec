package redact

import (
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/sys/lazy"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// The methods in this file are for what is said about objects after they went through Cover.

// HideValue makes Sentence, Name and CoverField mask the scalars in a value, as they do those at a hidden path.
func (r *Redactor) HideValue(value any) {
	r.learnPending()
	manifest.Walk(value, func(_ manifest.Path, inner any) {
		if text, _ := scalarText(inner); text != "" {
			r.hiddenValues[text] = true
		}
	})
}

// IsHidden tells whether a field is at a hidden path of an object, lies below one, or holds one.
func (r *Redactor) IsHidden(object manifest.Ref, field manifest.Path) bool {
	return slices.ContainsFunc(r.hidden[object], func(path manifest.Path) bool {
		shared := min(len(path), len(field))
		return slices.Equal(path[:shared], field[:shared])
	})
}

// CoverField is Cover for a value that is quoted apart from its object. It may have come from another object, such
// as an earlier template, so it is also wrapped if Cover wrapped it anywhere.
func (r *Redactor) CoverField(object manifest.Ref, at manifest.Path, value any) any {
	r.learnPending()
	if value != nil && r.IsHidden(object, at) {
		return covered{value: value}
	}
	return mapLeaves(r.cover(at, value), func(leaf any) any {
		if text, _ := scalarText(bare(leaf)); r.hiddenValues[text] || r.wrapped[text] && isText(bare(leaf)) ||
			r.wrapped[text] && lastKey(at) == "value" {
			return covered{value: bare(leaf)}
		}
		return leaf
	})
}

// Name masks the parts of an object's name that are hidden.
func (r *Redactor) Name(ref manifest.Ref) manifest.Ref {
	if r.hiddenValues[ref.Name] {
		ref.Name = Mask
	}
	if r.hiddenValues[ref.Namespace] {
		ref.Namespace = Mask
	}
	return ref
}

var sentenceWord = lazy.Regexp(`[^ ,;/=\[\]()]+`)

// Sentence is Text, and also masks each word that is a hidden value.
func (r *Redactor) Sentence(text string) string {
	return sentenceWord().ReplaceAllStringFunc(r.Text(text), func(word string) string {
		if r.hiddenValues[word] {
			return Mask
		}
		return word
	})
}
