package tree

import (
	"strconv"
	"strings"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Resolve reads a path as Kubernetes writes them, a.b[0].c or a[key]. A key may hold dots and brackets itself,
// so only the data can tell where it ends. The rest is the end of the text that the data lacks.
func Resolve(value any, text string) (path manifest.Path, rest string) {
	for text = strings.TrimPrefix(text, "<nil>"); text != ""; {
		step, after, found := firstStep(value, text)
		if !found {
			return path, strings.TrimPrefix(text, ".")
		}
		value = At(value, manifest.Path{step})
		path, text = append(path, step), after
	}
	return path, ""
}

func firstStep(value any, text string) (step manifest.Step, rest string, found bool) {
	if items, isList := value.([]any); isList {
		number, rest, _ := strings.Cut(strings.TrimLeft(text, ".["), "]")
		index, err := strconv.Atoi(number)
		return manifest.Step{Index: index, IsIndex: true}, rest, err == nil && index >= 0 && index < len(items)
	}
	fields := Map(value)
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
