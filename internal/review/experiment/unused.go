package experiment

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Unused reports the supplied values that no output depends on.
func (s *Subject) Unused() []finding.Finding {
	var findings []finding.Finding
	for _, reader := range s.Readers {
		r := reporter{subject: s, Reader: reader, unused: s.unusedKeys(reader)}
		findings = slices.Concat(findings, r.within(reader.supplied()), r.overridden(), r.misread())
	}
	return findings
}

// candidate is what a trial changes as one: a value, or one key in all the items of a list. So a long list costs
// no more renders than a short one.
type candidate []Value

func (s *Subject) unusedKeys(reader *Reader) map[string]bool {
	open := transform(reader.supplied().leaves(), func(leaf Value) candidate { return candidate{leaf} })
	printed := s.printed(reader)
	unused := map[string]bool{}
	// Each pass goes one list deeper, into the lists that have an effect.
	for len(open) > 0 {
		idle := s.idleAmong(open, printed)
		var inner []candidate
		for i, c := range open {
			if !slices.Contains(idle, i) {
				inner = append(inner, c.itemKeys()...)
				continue
			}
			for _, leaf := range c {
				unused[leaf.Key.String()] = !leaf.isDefault()
			}
		}
		open = inner
	}
	return unused
}

// itemKeys returns a candidate for each key in the items of the candidate's lists.
func (c candidate) itemKeys() []candidate {
	byKey := map[string]candidate{}
	for _, list := range c {
		for _, item := range list.inner() {
			if fields, _ := item.Data.(map[string]any); len(fields) == 0 {
				continue
			}
			for _, leaf := range item.leaves() {
				key := leaf.Key[len(item.Key):].String()
				byKey[key] = append(byKey[key], leaf)
			}
		}
	}
	return transform(slices.Sorted(maps.Keys(byKey)), func(key string) candidate { return byKey[key] })
}

// idleAmong returns the positions of the candidates for which neither altering nor taking back makes a difference:
// a template may ask only whether a value is set.
func (s *Subject) idleAmong(candidates []candidate, printed map[string]bool) []int {
	var open []int
	for i, c := range candidates {
		isPrinted := func(leaf Value) bool {
			return slices.ContainsFunc(leaf.Scalars(), func(v Value) bool { return printed[v.Key.String()] })
		}
		if !slices.ContainsFunc(c, isPrinted) {
			open = append(open, i)
		}
	}
	with := func(edit func(Value) Edit) trials {
		return func(groups ...[]int) []effect {
			all := make([]Trial, len(groups))
			for i, group := range groups {
				for _, position := range group {
					all[i] = append(all[i], EditAll(candidates[position], edit)...)
				}
			}
			return transform(s.Try(all...), func(outcome Outcome) effect {
				return effect{failed: outcome.Err != nil, differs: outcome.Differs(), atoms: atomsOf(outcome)}
			})
		}
	}
	open = withoutEffect(open, with(Value.Altered))
	// It is rare that only a value's presence counts, so one render most often clears all that are left.
	if len(open) == 0 || !with(Value.TakenBack)(open)[0].differs {
		return open
	}
	return withoutEffect(open, with(Value.TakenBack))
}

// shortestMark is the length from which an altered string does not turn up in the output by chance.
const shortestMark = 4

// printed returns the keys of the supplied strings that the output quotes. One render settles them all: each is
// altered, and its new text is looked for in the fields that changed.
func (s *Subject) printed(reader *Reader) map[string]bool {
	marks := filter(reader.supplied().Scalars(), func(v Value) bool {
		text, _ := v.Data.(string)
		return len(text) >= shortestMark
	})
	printed := map[string]bool{}
	if len(marks) < 2 {
		return printed
	}
	trial := EditAll(marks, Value.Altered)
	var before, after strings.Builder
	for _, change := range s.Try(trial)[0].Changes {
		eachText(change, change.From, func(_ manifest.Path, text string) { before.WriteString(text + "\n") })
		eachText(change, change.To, func(_ manifest.Path, text string) { after.WriteString(text + "\n") })
	}
	for i, edit := range trial {
		mark := edit.To.(string)
		// The mark must not have come from another value, or be part of a checksum.
		isUnique := !slices.ContainsFunc(slices.Concat(trial[:i], trial[i+1:]), func(other Edit) bool {
			return strings.Contains(other.To.(string), mark)
		})
		isHex := strings.Trim(mark, "0123456789abcdef") == ""
		isNew := strings.Contains(after.String(), mark) && !strings.Contains(before.String(), mark)
		printed[edit.Key.String()] = isUnique && !isHex && isNew
	}
	return printed
}

// eachText visits the scalars on one side of a change, with a Secret's decoded.
func eachText(change Change, side any, visit func(below manifest.Path, text string)) {
	isSecret := change.Object.Text("kind") == "Secret"
	manifest.Walk(side, func(below manifest.Path, data any) {
		if isBlock(data) {
			return
		}
		text := fmt.Sprint(data)
		if isSecret {
			if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
				text = string(decoded)
			}
		}
		visit(below, text)
	})
}

// atomsOf cuts what came or went into pieces so small that most depend on one value. A string may be a whole file.
func atomsOf(outcome Outcome) []string {
	var atoms []string
	for _, change := range outcome.Changes {
		// A piece that is on both sides counts up and down again.
		balance := map[string]int{}
		count := func(side any, by int) {
			eachText(change, side, func(below manifest.Path, text string) {
				place := change.Object.Ref().String() + " " + slices.Concat(change.Path, below).String() + " "
				for piece := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == ',' }) {
					balance[place+piece] += by
				}
			})
		}
		count(change.From, -1)
		count(change.To, 1)
		for atom, rest := range balance {
			if rest != 0 {
				atoms = append(atoms, atom)
			}
		}
	}
	return atoms
}
