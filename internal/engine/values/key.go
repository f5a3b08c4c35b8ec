package values

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// ParseKey reads a path as reports write it, such as spec.rules[0].name or labels["a.b/c"]. As in Helm's --set,
// a backslash also keeps a dot within a name.
func ParseKey(text string) (manifest.Path, error) {
	var path manifest.Path
	for rest := strings.TrimPrefix(text, "."); rest != "" || len(path) == 0; {
		step, after, ok := nextStep(rest)
		if !ok || after == "." {
			return nil, fmt.Errorf(`%q is not a path such as spec.rules[0].name or labels["a.b/c"]`, text)
		}
		path, rest = append(path, step), strings.TrimPrefix(after, ".")
	}
	return path, nil
}

func nextStep(text string) (step manifest.Step, rest string, ok bool) {
	if inner, isBracket := strings.CutPrefix(text, "["); isBracket {
		if quoted, err := strconv.QuotedPrefix(inner); err == nil {
			step.Key, err = strconv.Unquote(quoted)
			rest, ok = strings.CutPrefix(inner[len(quoted):], "]")
			return step, rest, ok && err == nil
		}
		digits, rest, closed := strings.Cut(inner, "]")
		index, err := strconv.Atoi(digits)
		return manifest.Step{Index: index, IsIndex: true}, rest, closed && err == nil && index >= 0
	}
	end := 0
	for end < len(text) && text[end] != '[' && (text[end] != '.' || end > 0 && text[end-1] == '\\') {
		end++
	}
	return manifest.Step{Key: strings.ReplaceAll(text[:end], `\.`, ".")}, text[end:], end > 0
}

// Rejoin fixes a path in which a name with dots was written bare, as in labels.example.com/team. It returns the
// path as it is unless the document has the fixed one.
func Rejoin(path manifest.Path, document any) manifest.Path {
	if _, found := path.Get(document); found {
		return path
	}
	for start := range path {
		for end := start + 1; end < len(path) && !path[start].IsIndex && !path[end].IsIndex; end++ {
			names := make([]string, 0, end-start+1)
			for _, step := range path[start : end+1] {
				names = append(names, step.Key)
			}
			joined := slices.Concat(path[:start].Key(strings.Join(names, ".")), path[end+1:])
			if _, found := joined.Get(document); found {
				return joined
			}
		}
	}
	return path
}
