package kinds

import (
	"fmt"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Declaration says what each change to an object of one kind does. A test compares its fields with the schema.
type Declaration struct {
	Group, Kind string
	// Deleted is for the object's deletion, and has no fields.
	Deleted Outcome
	Changed []Outcome
}

// Outcome is what a change to some fields does. Without an Action it gives no effect, and Note says why not.
type Outcome struct {
	// Fields are patterns of [tree.Match] below spec, with spaces between them. Each covers all that lies within it.
	Fields string
	Action Action
	// Summary has NAME in place of the object's name.
	Summary, Note string
	Uncertain     bool
}

// Harmless declares that nothing which runs is lost or disturbed by a change to the fields.
func Harmless(fields, why string) Outcome { return Outcome{Fields: fields, Note: why} }

// Computed declares that the owner's Effects works out what a change does, since that depends on more than a field.
func Computed(fields string) Outcome { return Outcome{Fields: fields, Note: "the owner works it out"} }

// Refused declares that the cluster refuses a change to the fields, which the owner's Update reports.
func Refused(fields string) Outcome { return Outcome{Fields: fields, Note: "the cluster refuses it"} }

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
	}
	var effects []Effect
	for _, outcome := range d.Changed {
		if member == nil || outcome.Action == "" {
			continue
		}
		if reasons := ChangedFields(old, member, outcome.Fields); len(reasons) > 0 {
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
			if IsWithin(r.Path, field) && (!isEmpty(r.From) || !isEmpty(r.To)) {
				reasons = append(reasons, r)
				from, to = append(from, leaves(r.From)...), append(to, leaves(r.To)...)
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

// IsWithin tells whether a path leads to one field of an [Outcome], or to something in it.
func IsWithin(path manifest.Path, field string) bool {
	return tree.IsWithin(tree.Pattern(path), "spec."+field)
}

func isEmpty(value any) bool {
	return value == nil || value == "" || tree.List(value) != nil && tree.Blank(value)
}

func leaves(value any) []string {
	var found []string
	tree.Rewrite(nil, value, func(_ tree.Place, leaf any) any {
		if !tree.Blank(leaf) && tree.Map(leaf) == nil && tree.List(leaf) == nil {
			found = append(found, fmt.Sprint(leaf))
		}
		return leaf
	})
	return found
}
