package report

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

const (
	// maxDetails is how many reasons or names a row gives. The diff has them all.
	maxDetails = 3
	// maxInline is the length of the longest value that a row quotes.
	maxInline = 64
)

// rowsOf puts an app's plan into words: what it destroys, and all else.
func rowsOf(plan Plan) (destroyed, others []row) {
	switch {
	case plan.MovedFrom != "":
		others = append(others, row{what: "moves here from " + plan.MovedFrom, minor: true})
	case plan.Action == Add:
		others = append(others, row{what: "is a new app", minor: true})
	case plan.Action == Remove && slices.ContainsFunc(plan.Diffs, func(diff Diff) bool { return diff.Kept == "" }):
		destroyed = append(destroyed, row{what: "is removed", minor: true})
	case plan.Action == Remove:
		others = append(others, row{what: "is removed", minor: true})
	}
	for _, caution := range plan.Cautions {
		others = append(others, row{what: "take care", notes: noted(caution)})
	}
	told := map[manifest.Ref]bool{}
	for _, effect := range plan.Effects {
		if effect.Destroys {
			destroyed = append(destroyed, effectRow(effect))
		} else {
			others = append(others, effectRow(effect))
		}
		// An object that is deleted may orphan others, which does not tell of its own end.
		isDeleted := func(diff Diff) bool { return diff.Object == effect.Object && diff.Kept == "" }
		if effect.Action != kinds.Orphan || !slices.ContainsFunc(plan.Diffs, isDeleted) {
			told[effect.Object] = true
		}
		for _, reason := range effect.Reasons {
			told[reason.Object] = true
		}
	}
	if len(plan.Application) > 0 {
		changed := row{what: "changes its Application", minor: true}
		for _, field := range plan.Application {
			changed.add(detailOf(strings.TrimPrefix(field.Path, "spec."), field))
		}
		others = append(others, changed)
	}
	untold := slices.DeleteFunc(slices.Clone(plan.Diffs), func(diff Diff) bool { return told[diff.Object] })
	deleted, rest := objectRows(untold, plan.MovedFrom)
	return append(destroyed, deleted...), append(others, rest...)
}

func (r *row) add(d detail) {
	if !slices.Contains(r.details, d) {
		r.details = append(r.details, d)
	}
}

func effectRow(effect Effect) row {
	result := row{what: effect.Summary, notes: noted(effect.Note)}
	sources := withSource(nil, effect.SetBy)
	for _, reason := range effect.Reasons {
		label := cmp.Or(reason.Label, strings.TrimPrefix(strings.TrimPrefix(reason.Path, "spec.template."), "spec."))
		if effect.Action == kinds.UpgradeAddon && len(effect.Reasons) == 1 && label == "version" {
			label = ""
		}
		result.add(detailOf(label, reason.Field))
		sources = withSource(sources, reason.SetBy)
	}
	if len(sources) > 0 {
		result.notes = append(result.notes, "set by "+FirstOf(sources, maxDetails))
	}
	return result
}

func withSource(sources []string, value *finding.SetBy) []string {
	if value == nil {
		return sources
	}
	source := value.Key + " in " + value.Setting
	if value.File != "" {
		source = value.Key + " at " + manifest.Position{File: value.File, Line: value.Line}.String()
	}
	if slices.Contains(sources, source) {
		return sources
	}
	return append(sources, source)
}

// detailOf quotes the values of a field if they are short, and otherwise only says what happens to it.
func detailOf(label string, field Field) detail {
	from, fromFits := inline(field.From)
	to, toFits := inline(field.To)
	if !fromFits || !toFits {
		from, fromFits = inline(abridged(field.From, field.To))
		to, toFits = inline(abridged(field.To, field.From))
	}
	if fromFits && toFits && from != to && !field.Hidden {
		return detail{label: label, from: from, to: to}
	}
	return detail{label: strings.TrimSpace(label + " " + field.fate())}
}

var longHash = regexp.MustCompile(`\b([0-9a-f]{7})[0-9a-f]{25,}\b`)

// abridged shortens the hashes in a text, and leaves out the path that it shares with another, as an image does.
func abridged(value, other any) any {
	text, isText := value.(string)
	if !isText || strings.ContainsAny(text, " \n") {
		return value
	}
	if dir, rest := path.Split(text); dir != "" && strings.HasPrefix(tree.Text(other), dir) {
		text = "…/" + rest
	}
	return longHash.ReplaceAllString(text, "$1…")
}

func (f Field) fate() string {
	switch {
	case f.Reordered:
		return "reordered"
	case f.From == nil && f.To != nil:
		return "added"
	case f.To == nil && f.From != nil:
		return "removed"
	}
	return "changed"
}

func inline(value any) (string, bool) {
	if value == nil {
		return "(none)", true
	}
	lines := yamlLines(value)
	return lines[0], len(lines) == 1 && len(lines[0]) <= maxInline && !isBlock(value)
}

// objectRows sums up the diffs that no effect speaks of.
func objectRows(diffs []Diff, appMovedFrom string) (deleted, others []row) {
	type heading struct{ verb, rest, note string }
	var order []heading
	objects := map[heading][]manifest.Ref{}
	for _, diff := range diffs {
		var h heading
		switch marks := onlyMarks(diff.Fields); {
		case diff.ReplacedBy != "":
			continue
		case diff.Action == Remove && diff.Kept == "":
			h.verb = "deletes"
		case diff.Action == Remove:
			h = heading{verb: "leaves", rest: " behind", note: diff.Kept}
		case diff.Replaces != "":
			h.verb = "replaces"
		case diff.Action == Add:
			h.verb = "adds"
		case diff.MovedFrom != "" && diff.MovedFrom != appMovedFrom:
			h = heading{verb: "takes over", rest: " from " + diff.MovedFrom}
		case marks != "":
			h.rest = marks
		default:
			h.verb = "changes"
		}
		if objects[h] == nil {
			order = append(order, h)
		}
		objects[h] = append(objects[h], diff.Object)
	}
	slices.SortStableFunc(order, func(a, b heading) int { return min(len(b.verb), 1) - min(len(a.verb), 1) })
	for _, h := range order {
		n := len(objects[h])
		summed := row{what: h.verb + " " + count(n, "object") + h.rest, notes: noted(h.note), minor: true}
		for _, ref := range objects[h] {
			summed.details = append(summed.details, detail{label: ref.String()})
		}
		if n == 1 {
			summed.what, summed.details = h.verb+" "+objects[h][0].String()+h.rest, nil
		}
		switch {
		case h.verb == "deletes":
			deleted = append(deleted, summed)
		case h.verb != "":
			others = append(others, summed)
		case n == 1:
			others = append(others, row{what: "1 object changes only " + h.rest, minor: true})
		default:
			others = append(others, row{what: count(n, "object") + " change only " + h.rest, minor: true})
		}
	}
	return deleted, others
}

// onlyMarks names the labels or annotations that change, if nothing else does.
func onlyMarks(fields []Field) string {
	keys := map[string][]string{}
	for _, field := range fields {
		noun := "label"
		key, found := strings.CutPrefix(field.Path, "metadata.labels")
		if !found {
			noun = "annotation"
			key, found = strings.CutPrefix(field.Path, "metadata.annotations")
		}
		if !found || key == "" {
			return ""
		}
		if quoted, err := strconv.Unquote(strings.Trim(key, "[]")); err == nil {
			key = "." + quoted
		}
		keys[noun] = append(keys[noun], key[1:])
	}
	var parts []string
	for _, noun := range slices.Backward(slices.Sorted(maps.Keys(keys))) {
		switch names := keys[noun]; {
		case len(names) == 1:
			parts = append(parts, "the "+noun+" "+names[0])
		case len(names) == 2:
			parts = append(parts, fmt.Sprintf("the %ss %s and %s", noun, names[0], names[1]))
		default:
			parts = append(parts, count(len(names), noun))
		}
	}
	return strings.Join(parts, " and ")
}
