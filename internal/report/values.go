package report

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"gopkg.in/yaml.v3"
)

// line is one line of a diff.
type line struct {
	mark mark
	text string
}

// mark is the first column of a line, as diff highlighters read it.
type mark string

const (
	markSame    mark = " "
	markGone    mark = "-"
	markNew     mark = "+"
	markChanged mark = "!"
)

const (
	contextLines = 2
	// A line longer than maxWidth is shown only around its change.
	maxWidth     = 200
	contextWidth = 40
)

// lines shows a field's change.
func (f Field) lines() []line {
	if f.Unstable {
		f.Path += " (unstable)"
	}
	from, wasText := f.From.(string)
	to, isText := f.To.(string)
	switch {
	case f.Hidden:
		symbol := map[string]mark{"added": markNew, "removed": markGone, "changed": markChanged}[f.fate()]
		lines := []line{{symbol, f.Path + ": (hidden value " + f.fate() + ")"}}
		for _, value := range f.ChangedBy {
			lines = append(lines, line{markSame, "  set by " + withSource(nil, &value)[0]})
		}
		return lines
	case f.Reordered:
		return []line{
			{markSame, f.Path + ": (order)"},
			{markGone, fmt.Sprint("  ", f.From)},
			{markNew, fmt.Sprint("  ", f.To)},
		}
	case wasText && isText && (strings.Contains(from, "\n") || strings.Contains(to, "\n")):
		return append([]line{{markSame, f.Path + ": |"}}, lineDiff(from, to)...)
	case wasText && isText && max(len(from), len(to)) > maxWidth:
		f.From, f.To = aroundChange(from, to)
	}
	return append(valueLines(markGone, f.Path, f.From), valueLines(markNew, f.Path, f.To)...)
}

func valueLines(symbol mark, path string, value any) []line {
	if value == nil {
		return nil
	}
	texts := yamlLines(value)
	lines := []line{{symbol, path + ":"}}
	if !isBlock(value) {
		lines[0].text, texts = path+": "+texts[0], texts[1:]
	}
	for _, text := range texts {
		if isBlock(value) {
			text = "  " + text
		}
		lines = append(lines, line{symbol, text})
	}
	return lines
}

// isBlock tells whether YAML starts a value on the line below its key.
func isBlock(value any) bool {
	fields, _ := value.(map[string]any)
	items, _ := value.([]any)
	return len(fields)+len(items) > 0
}

// yamlLines writes a value as YAML, in which the string "1" and the number 1 look different.
func yamlLines(value any) []string {
	if text, ok := value.(string); ok && strings.Contains(strings.TrimSuffix(text, "\n"), "\n") {
		// The library would put it on one line if any of its lines ended in a space.
		return strings.Split("|\n  "+strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n  "), "\n")
	}
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := encoder.Encode(value); err != nil {
		return []string{fmt.Sprint(value)}
	}
	return strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
}

func lineDiff(from, to string) []line {
	if strings.TrimSuffix(from, "\n") == strings.TrimSuffix(to, "\n") {
		return []line{{markChanged, "  (only the line break at the end differs)"}}
	}
	from, to = strings.TrimSuffix(from, "\n")+"\n", strings.TrimSuffix(to, "\n")+"\n"
	// The only error is for edits that do not fit the text, and these were made from it.
	diff, _ := udiff.ToUnifiedDiff("", "", from, udiff.Lines(from, to), contextLines)
	marks := map[udiff.OpKind]mark{udiff.Equal: markSame, udiff.Delete: markGone, udiff.Insert: markNew}
	var lines []line
	for _, hunk := range diff.Hunks {
		if hunk.FromLine > 1 {
			lines = append(lines, line{markSame, "  ..."})
		}
		for _, l := range hunk.Lines {
			lines = append(lines, line{marks[l.Kind], "  " + strings.TrimSuffix(l.Content, "\n")})
		}
	}
	return lines
}

// aroundChange cuts off most of the start and the end that two long texts have in common.
func aroundChange(from, to string) (string, string) {
	a, b := []rune(from), []rune(to)
	start, end := 0, 0
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	for start+end < min(len(a), len(b)) && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	start, end = max(start-contextWidth, 0), max(end-contextWidth, 0)
	before, after := strings.Repeat("…", min(start, 1)), strings.Repeat("…", min(end, 1))
	return before + string(a[start:len(a)-end]) + after, before + string(b[start:len(b)-end]) + after
}
