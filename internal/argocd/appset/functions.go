package appset

import (
	"errors"
	"strings"
	"text/template"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/argocdcmp/argocd-cmp/internal/engine/helm"
)

// functions returns sprig's, less those that look at the machine, and the five that Argo CD adds.
func functions() template.FuncMap {
	all := helm.SprigFunctions()
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(all, name)
	}
	all["normalize"] = normalize
	all["slugify"] = slugify
	all["fromYaml"] = func(text string) (map[string]any, error) { return fromYAML(text, map[string]any{}) }
	all["fromYamlArray"] = func(text string) ([]any, error) { return fromYAML(text, []any{}) }
	all["toYaml"] = func(value any) (string, error) {
		text, err := yaml.Marshal(value)
		return strings.TrimSuffix(string(text), "\n"), err
	}
	return all
}

func fromYAML[T any](text string, value T) (T, error) {
	err := yaml.Unmarshal([]byte(text), &value)
	return value, err
}

// normalize makes a DNS name of any text.
func normalize(text string) string {
	name := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' || r == '.' {
			return r
		}
		return '-'
	}, strings.ToLower(text))
	return strings.Trim(name[:min(len(name), validation.DNS1123SubdomainMaxLength)], "-.")
}

// slugify takes [LENGTH [WHOLE_WORDS]] TEXT, and joins the text's words with single dashes.
func slugify(args ...any) (string, error) {
	text, length, wholeWords := "", 50, true
	for i, arg := range args {
		ok := true
		switch i {
		case len(args) - 1:
			text, ok = arg.(string)
		case 0:
			length, ok = arg.(int)
		case 1:
			wholeWords, ok = arg.(bool)
		}
		if !ok || length < 0 {
			return "", errors.New("expected an optional length, an optional true or false, and a string")
		}
	}
	text = normalize(text)
	if !wholeWords {
		text = text[:min(len(text), length)]
	}
	slug := strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == '-' || r == '.' }), "-")
	if length == 0 || len(slug) <= length {
		return slug, nil
	}
	if lastDash := strings.LastIndexByte(slug[:length+1], '-'); lastDash >= 0 {
		length = lastDash
	}
	return slug[:length], nil
}
