package experiment

import (
	"encoding/base64"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lists"
	"github.com/argocdcmp/argocd-cmp/internal/sys/manifestfile"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// fate is what one reader does with one of its final leaves.
type fate struct {
	// isUsed tells that the app itself needs the value, whatever its children do with it.
	isUsed, isDoubtful bool
	sent               []Handover
}

// fatesOf returns what a run of a chart's templates shows about each leaf, by its key. It is nil for ytt, and for
// templates whose reads cannot be recorded.
func (s *Subject) fatesOf(reader *Reader) map[string]fate {
	if reader.Reader == values.Ytt {
		return nil
	}
	defer s.watch()()
	fates := map[string]fate{}
	for _, release := range s.Releases {
		if release.Reader != reader.Reader {
			continue
		}
		record, err := s.lab.Reads(s.ctx, release.Chart, release.Release, reader.Subcharts)
		if err != nil {
			return nil
		}
		sent := s.handoversOf(record)
		for _, leaf := range record.Leaves {
			name := leaf.Key.String()
			f := fates[name]
			fates[name] = fate{
				isUsed:     f.isUsed || leaf.IsRead || leaf.Printed > len(sent[leaf]),
				isDoubtful: f.isDoubtful || leaf.IsDoubtful, sent: append(f.sent, sent[leaf]...),
			}
		}
	}
	return fates
}

// unusedKeys returns those of the supplied leaves that the reader neither uses nor hands over. Only the values that
// the record of its reads leaves in doubt are tried.
func (s *Subject) unusedKeys(reader *Reader) map[string]bool {
	fates, isPatched, conditions := reader.fates(), s.patched(reader), s.conditions(reader)
	unused, byKey := map[string]bool{}, map[string]candidate{}
	for _, leaf := range reader.supplied().innermost() {
		name := leaf.Key.String()
		// Helm takes a key that is null out of the values, with its default.
		switch f, isThere := fates[name]; {
		case leaf.isDefault(), conditions[name], len(f.sent) > 0, fates != nil && !isThere:
		case fates == nil, f.isUsed && isPatched(leaf), !f.isUsed && f.isDoubtful:
			key := slices.DeleteFunc(slices.Clone(leaf.Key), func(step manifest.Step) bool { return step.IsIndex })
			byKey[key.String()] = append(byKey[key.String()], leaf)
		case !f.isUsed:
			unused[name] = true
		}
	}
	for _, key := range s.idleAmong(byKey) {
		for _, leaf := range byKey[key] {
			unused[leaf.Key.String()] = true
		}
	}
	return unused
}

// conditions returns the keys that count although no template reads them. Helm reads the switches of subcharts.
// Another tool reads a key that its own file beside Chart.yaml names, as in "if: config.shared".
func (s *Subject) conditions(reader *Reader) map[string]bool {
	names := map[string]bool{}
	for _, sub := range reader.Subcharts {
		for _, key := range sub.Switches {
			names[key.String()] = true
		}
	}
	isForOthers := func(name string) bool {
		return manifestfile.HasExtension(name) && name != "Chart.yaml" && !strings.Contains(name, "values")
	}
	for _, file := range s.Files {
		if path.Base(file.Name) != "Chart.yaml" {
			continue
		}
		for line := range strings.Lines(TextIn(file.Workspace, path.Dir(file.Name), isForOthers)) {
			_, name, _ := strings.Cut(strings.TrimSpace(line), ": ")
			if key, err := values.ParseKey(name); err == nil && reader.At(key).IsSwitch() {
				names[name] = true
			}
		}
	}
	return names
}

// TextIn joins the files of a directory that are chosen by their names. What cannot be listed or read has no text.
func TextIn(ws *workspace.Workspace, dir string, isChosen func(name string) bool) string {
	var all strings.Builder
	entries, _ := ws.List(dir)
	for _, entry := range entries {
		if isFile := entry.Type().IsRegular() || entry.Type() == fs.ModeSymlink; isFile && isChosen(entry.Name()) {
			text, _ := ws.ReadText(path.Join(dir, entry.Name()))
			all.WriteString(string(text) + "\n")
		}
	}
	return all.String()
}

// patched returns a test for the values that may lie in a field of a chart's output that kustomize replaces.
func (s *Subject) patched(reader *Reader) func(Value) bool {
	var lost []string
	for _, release := range s.Releases {
		if !s.Pipeline.Kustomize || release.Reader != reader.Reader {
			continue
		}
		for _, change := range Compare(objectsOf(release.Documents), s.Objects) {
			if len(change.Path) > 0 && change.From != nil && change.Path[0].Key != "metadata" {
				kept := map[string]bool{}
				eachText(change, change.To, func(_ manifest.Path, text string) { kept[text] = true })
				eachText(change, change.From, func(_ manifest.Path, text string) {
					if !kept[text] {
						lost = append(lost, text)
					}
				})
			}
		}
	}
	return func(v Value) bool {
		return slices.ContainsFunc(lost, func(text string) bool {
			own := fmt.Sprint(v.Data)
			return text == own || len(own) >= shortestMark && !v.IsSwitch() && strings.Contains(text, own)
		})
	}
}

// candidate is what a trial changes as one: a value, or one key in all the items of a list. So a long list costs
// no more renders than a short one.
type candidate []Value

// maxTrials bounds the renders of one search. Values that each need their own would take quadratic time.
const maxTrials = 300

// idleAmong returns the names of the candidates for which neither altering nor taking back makes a difference:
// a template may ask only whether a value is set.
func (s *Subject) idleAmong(candidates map[string]candidate) []string {
	valuesOf := func(names []string) []Value {
		return slices.Concat(lists.Map(names, func(name string) candidate { return candidates[name] })...)
	}
	open := slices.Sorted(maps.Keys(candidates))
	printed := s.printed(valuesOf(open))
	open = slices.DeleteFunc(open, func(name string) bool {
		return slices.ContainsFunc(candidates[name], func(leaf Value) bool { return printed[leaf.Key.String()] })
	})
	left := maxTrials
	with := func(edit func(Value) Edit) trials {
		return func(groups ...[]string) []effect {
			if left -= len(groups); left < 0 {
				s.IsIncomplete = true
				return slices.Repeat([]effect{{differs: true}}, len(groups))
			}
			all := lists.Map(groups, func(group []string) Trial { return lists.Map(valuesOf(group), edit) })
			return lists.Map(s.TryEach(all), func(outcome Outcome) effect {
				return effect{failed: outcome.Err != nil, differs: outcome.Differs(), atoms: atomsOf(outcome)}
			})
		}
	}
	return withoutEffect(withoutEffect(open, with(Value.Altered)), with(Value.TakenBack))
}

// shortestMark is the length from which an altered string does not turn up in the output by chance.
const shortestMark = 4

// printed returns the keys of the strings that the output quotes. One render settles them all: each is altered, and
// its new text is looked for in the fields that changed.
func (s *Subject) printed(among []Value) map[string]bool {
	marks := lists.Filter(among, func(v Value) bool {
		text, _ := v.Data.(string)
		return len(text) >= shortestMark
	})
	printed := map[string]bool{}
	if len(marks) <= few {
		return printed
	}
	trial := lists.Map(marks, Value.Altered)
	var before, after strings.Builder
	for _, change := range s.Try(trial...).Changes {
		eachText(change, change.From, func(_ manifest.Path, text string) { before.WriteString(text + "\n") })
		eachText(change, change.To, func(_ manifest.Path, text string) { after.WriteString(text + "\n") })
	}
	all := strings.Join(lists.Map(trial, func(edit Edit) string { return edit.To.(string) }), "\x00")
	for _, edit := range trial {
		mark := edit.To.(string)
		// The mark must not have come from another value, or be part of a checksum.
		isHex := strings.Trim(mark, "0123456789abcdef") == ""
		isNew := strings.Contains(after.String(), mark) && !strings.Contains(before.String(), mark)
		printed[edit.Key.String()] = isNew && !isHex && strings.Count(all, mark) == 1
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
