package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// secrets is what must not show in the effects on one cluster. A reason names one object, but its old value may
// come from another, such as an earlier template. So the values are known as well as their places.
type secrets struct {
	covers
	paths  map[manifest.Ref][]manifest.Path
	values map[any]bool
}

// add takes in an object that may be the reason for an effect.
func (s *secrets) add(revision *review.Revision, member *kinds.Member) {
	if member == nil {
		return
	}
	if s.paths == nil {
		s.paths, s.values = map[manifest.Ref][]manifest.Path{}, map[any]bool{}
	}
	s.learn(member)
	for _, path := range revision.Hidden[member.Ref()] {
		s.paths[member.Ref()] = append(s.paths[member.Ref()], path)
		for _, value := range leaves(tree.At(member.Data, path)) {
			s.values[value] = true
		}
	}
}

func leaves(value any) []any {
	var found []any
	manifest.Walk(value, func(_ manifest.Path, inner any) {
		switch inner.(type) {
		case string, int64, float64:
			found = append(found, inner)
		}
	})
	return found
}

// show returns an effect without secrets.
func (s secrets) show(effect kinds.Effect) report.Effect {
	shown := report.Effect{
		Action:   effect.Action,
		Object:   s.withoutName(effect.Object),
		Machines: effect.Machines,
		Summary:  s.withoutValues(effect.Summary),
		Note:     s.withoutValues(effect.Note),
	}
	// A count that was encrypted is a secret, or else only a stand-in.
	if effect.Machines != nil && touches(s.paths[effect.Object], manifest.Keys("spec", "replicas")) {
		shown.Summary = strings.Replace(shown.Summary, fmt.Sprint(" ", *effect.Machines, " "), " ", 1)
		shown.Machines = nil
	}
	for _, reason := range effect.Reasons {
		field := report.Field{Path: reason.Path.String(), From: reason.From, To: reason.To}
		isSecret := func(value any) bool { return s.values[value] || s.holdsCredential(value) }
		if touches(s.paths[reason.Object], reason.Path) ||
			slices.ContainsFunc(leaves([]any{field.From, field.To}), isSecret) {
			field = hide(field)
		}
		shown.Reasons = append(shown.Reasons, report.Reason{
			Object: s.withoutName(reason.Object),
			Field:  field,
			At:     reason.Path,
			Label:  s.withoutValues(reason.Label),
		})
	}
	return shown
}

func (s secrets) withoutName(ref manifest.Ref) manifest.Ref {
	if s.values[ref.Name] {
		ref.Name = redact.Mask
	}
	if s.values[ref.Namespace] && ref.Namespace != "" {
		ref.Namespace = redact.Mask
	}
	return ref
}

// withoutValues masks the words of a sentence that are secret values. An owner may name a thing by any of its fields.
func (s secrets) withoutValues(sentence string) string {
	words := strings.FieldsFunc(sentence, func(r rune) bool { return strings.ContainsRune(" ,;/=[]()", r) })
	for _, word := range words {
		if s.values[word] {
			sentence = strings.ReplaceAll(sentence, word, redact.Mask)
		}
	}
	return sentence
}
