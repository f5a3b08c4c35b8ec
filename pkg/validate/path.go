package validate

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// resolve reads a path as Kubernetes writes them, a.b[0].c or a[key]. A key may hold dots and brackets itself,
// so only the data can tell where it ends. What the data lacks becomes one last key.
func resolve(value any, text string) manifest.Path {
	var path manifest.Path
	for text = strings.TrimPrefix(text, "<nil>"); text != ""; {
		step, rest, found := firstStep(value, text)
		if !found {
			return path.Key(strings.TrimPrefix(text, "."))
		}
		value, _ = manifest.Path{step}.Get(value)
		path, text = append(path, step), rest
	}
	return path
}

func firstStep(value any, text string) (step manifest.Step, rest string, found bool) {
	if items, isList := value.([]any); isList {
		number, rest, _ := strings.Cut(strings.TrimLeft(text, ".["), "]")
		index, err := strconv.Atoi(number)
		return manifest.Step{Index: index, IsIndex: true}, rest, err == nil && index < len(items)
	}
	fields, _ := value.(map[string]any)
	text = strings.TrimPrefix(text, ".")
	for end := len(text); end > 0; end = strings.LastIndexAny(text[:end], ".[") {
		key := text[:end]
		if _, found := fields[key]; found {
			return manifest.Step{Key: key}, text[end:], true
		}
		if inner, bracketed := strings.CutPrefix(strings.TrimSuffix(key, "]"), "["); bracketed {
			if _, found := fields[inner]; found {
				return manifest.Step{Key: inner}, text[end:], true
			}
		}
	}
	return step, "", false
}

func within(path, parent manifest.Path) bool {
	return len(path) >= len(parent) && slices.Equal(path[:len(parent)], parent)
}

// general writes a path with [] for each index.
func general(path manifest.Path) string {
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

// literal writes a value from a schema.
func literal(value any) string {
	if text, isText := value.(string); isText {
		return strconv.Quote(text)
	}
	text, _ := json.Marshal(value) // it was decoded from JSON
	return string(text)
}
