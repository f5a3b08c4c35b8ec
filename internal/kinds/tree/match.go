package tree

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Match yields each value that a pattern such as spec.ports[].name leads to, with its path. The brackets stand for
// every item of a list. Absent and null values are skipped.
func Match(value any, pattern string) iter.Seq2[manifest.Path, any] {
	steps := strings.Split(strings.ReplaceAll(pattern, "[]", ".[]"), ".")
	return func(yield func(manifest.Path, any) bool) { match(value, nil, steps, yield) }
}

func match(value any, at manifest.Path, steps []string, yield func(manifest.Path, any) bool) bool {
	switch {
	case value == nil:
		return true
	case len(steps) == 0:
		return yield(at, value)
	case steps[0] != "[]":
		return match(Get(value, steps[0]), at.Key(steps[0]), steps[1:], yield)
	}
	for i, item := range List(value) {
		if !match(item, at.Index(i), steps[1:], yield) {
			return false
		}
	}
	return true
}

// Pattern writes a path with [] for each index, as [Match] reads it.
func Pattern(path manifest.Path) string {
	var text strings.Builder
	for i, step := range path {
		switch {
		case step.IsIndex:
			text.WriteString("[]")
		case i > 0:
			text.WriteString("." + step.Key)
		default:
			text.WriteString(step.Key)
		}
	}
	return text.String()
}

// IsWithin tells whether one pattern leads to the same field as another, or to something in it.
func IsWithin(pattern, outer string) bool {
	rest, found := strings.CutPrefix(pattern, outer)
	return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// Path reads a path such as spec.ports[0].name or data[key], as far as the text alone can tell. The brackets of a
// pattern lead to the first item.
func Path(text string) manifest.Path {
	var path manifest.Path
	for text != "" {
		inner, bracketed := strings.CutPrefix(text, "[")
		name, rest := text, ""
		if end := strings.IndexAny(text, ".["); end >= 0 {
			name, rest = text[:end], text[end:]
		}
		step := manifest.Step{Key: name}
		if bracketed {
			step.Key, rest, _ = strings.Cut(inner, "]")
			if index, err := strconv.Atoi(cmp.Or(step.Key, "0")); err == nil && index >= 0 {
				step = manifest.Step{Index: index, IsIndex: true}
			}
		}
		path, text = append(path, step), strings.TrimPrefix(rest, ".")
	}
	return slices.Clip(path)
}
