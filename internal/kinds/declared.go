package kinds

import (
	"fmt"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Declaration marks a kind as known, and gives the effects that follow from a field alone. A test in package owners
// accounts for every other field of its schema.
type Declaration struct {
	Group, Kind string
	// Deleted is for the object's deletion, and has no fields. Without an Action, it is for the owner's Effects to say.
	Deleted Outcome
	Changed []Outcome
}

// Outcome is what a change to some fields does.
type Outcome struct {
	// Fields are patterns of [tree.Match] below spec, with spaces between them. Each covers all that lies within it.
	Fields string
	Action Action
	// Summary has NAME in place of the object's name.
	Summary, Note string
	Uncertain     bool
	// Unless, if set, tells that a change to the fields does not have the effect after all.
	Unless func(old, member *Member) bool
}

// Under returns fields with each of some prefixes before them.
func Under(prefixes, fields string) string {
	var all strings.Builder
	for prefix := range strings.FieldsSeq(prefixes) {
		for field := range strings.FieldsSeq(fields) {
			all.WriteString(" " + prefix + "." + field + " ")
		}
	}
	return all.String()
}

// On returns the outcome as an effect on a member.
func (o Outcome) On(member *Member, reasons []Reason) Effect {
	effect := NewEffect(o.Action, member, strings.ReplaceAll(o.Summary, "NAME", member.ID.Name))
	effect.Note, effect.Reasons, effect.Uncertain = o.Note, reasons, o.Uncertain
	return effect
}

// Effects returns the declared effects of what becomes of an object. member is nil if it is deleted.
func (d Declaration) Effects(old, member *Member) []Effect {
	if member == nil && d.Deleted.Action != "" {
		return []Effect{d.Deleted.On(old, nil)}
	} else if member == nil {
		return nil
	}
	var effects []Effect
	for _, outcome := range d.Changed {
		reasons := ChangedFields(old, member, outcome.Fields)
		if len(reasons) > 0 && (outcome.Unless == nil || !outcome.Unless(old, member)) {
			effects = append(effects, outcome.On(member, reasons))
		}
	}
	return effects
}

// ChangedFields returns how two revisions of an object differ in the fields of an [Outcome]. Values that only take
// the names of another API version do not differ, and neither does an empty list or text from an absent one.
func ChangedFields(old, member *Member, fields string) []Reason {
	var reasons []Reason
	var from, to []string
	for field := range strings.FieldsSeq(fields) {
		outer, _, _ := strings.Cut(field, "[]")
		path := tree.Path("spec." + outer)
		for _, r := range FieldReasons(member.Ref(), path, outer, tree.At(old.Data, path), tree.At(member.Data, path)) {
			if tree.IsWithin(tree.Pattern(r.Path), "spec."+field) && (!isEmpty(r.From) || !isEmpty(r.To)) {
				reasons = append(reasons, r)
				from, to = append(from, leaves(r.Path, r.From)...), append(to, leaves(r.Path, r.To)...)
			}
		}
	}
	slices.Sort(from)
	slices.Sort(to)
	if old.Ref().APIVersion != member.Ref().APIVersion && slices.Equal(from, to) {
		return nil
	}
	return reasons
}

func isEmpty(value any) bool {
	return value == nil || value == "" || tree.List(value) != nil && tree.Blank(value)
}

// leaves gives a switch with its name, since under another name it may have the opposite meaning.
func leaves(path manifest.Path, value any) []string {
	var found []string
	tree.Rewrite(tree.Place{path[len(path)-1].Key}, value, func(at tree.Place, leaf any) any {
		if isOn, isSwitch := leaf.(bool); isSwitch {
			found = append(found, fmt.Sprint(at.Up(0), isOn))
		} else if !tree.Blank(leaf) && tree.Map(leaf) == nil && tree.List(leaf) == nil {
			found = append(found, fmt.Sprint(leaf))
		}
		return leaf
	})
	return found
}
