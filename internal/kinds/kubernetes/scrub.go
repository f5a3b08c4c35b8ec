package kubernetes

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// phrase matches a quotation, or else a run of the characters that names, paths and addresses have.
var phrase = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'[^' ]{3,}'|[\pL\pN/][\pL\pN_./:@=+%-]*[\pL\pN/%]`)
})

// withoutValues returns an error's explanation without any value of the object. Most explanations are constants,
// but some repeat the value, name another field's, or pass on the words of a parser.
func withoutValues(err *field.Error, object manifest.Object) string {
	switch {
	case err.Type == field.ErrorTypeInvalid && err.Field == "spec.schedule" && !strings.Contains(err.Detail, "TZ"):
		return "must be a cron schedule, such as 30 2 * * *"
	case err.Type == field.ErrorTypeInvalid && strings.HasPrefix(err.Field, "data[.docker"):
		return "must be JSON"
	case strings.Contains(err.Detail, "unsupported pod version"):
		return "needs the apiVersion v1"
	}
	detail := err.Detail
	// What follows these is a diff, an excerpt, examples with a regular expression, or a quantity.
	for _, end := range []string{"\n", " (e.g.", " (regex used"} {
		detail, _, _ = strings.Cut(detail, end)
	}
	detail = strings.TrimSuffix(detail, ",")
	if start, _, found := strings.Cut(detail, " limit of "); found && strings.HasPrefix(detail, "must be ") {
		detail = start + " limit"
	}
	bad, values := badText(err), textsOf(object)
	if len(bad) > 3 && !isPlainWord(bad) {
		detail = strings.ReplaceAll(detail, bad, redact.Mask)
	}
	return phrase().ReplaceAllStringFunc(detail, func(found string) string {
		if isValue(found, bad, values) {
			return redact.Mask
		}
		return found
	})
}

// isValue tells whether a phrase of an explanation came from the object. Kubernetes puts double quotes around
// what it repeats. Its own constants are bare or in single quotes, and an object may well hold the same word.
func isValue(found, bad string, values []string) bool {
	inner := strings.Trim(found, `"'`)
	switch {
	case len(inner) < 2:
		return false
	case found[0] == '"':
		holds := func(value string) bool { return value == inner || len(value) > 3 && strings.Contains(inner, value) }
		return strings.Contains(inner, `\`) || strings.Contains(bad, inner) || slices.ContainsFunc(values, holds)
	case found[0] == '\'':
		return strings.Contains(bad, inner) || !isPlainWord(inner) && slices.Contains(values, inner)
	}
	return inner == bad && len(inner) > 5 || len(inner) > 3 && !isPlainWord(inner) && slices.Contains(values, inner)
}

func isPlainWord(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
}

func textsOf(object manifest.Object) []string {
	var texts []string
	manifest.Walk(object.Data, func(_ manifest.Path, value any) {
		if text, isText := value.(string); isText {
			texts = append(texts, text)
		}
	})
	return texts
}
