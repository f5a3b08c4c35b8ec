package appset

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// maxText is more than Kubernetes stores for a whole object.
const maxText = 4 << 20

// filler fills parameters into text. The zero value speaks Argo CD's older language, of plain {{names}}.
type filler struct {
	// base holds the functions and options of Go templates.
	base   *template.Template
	parsed map[string]*template.Template
	// strict fails on a missing key, whatever the set's options say.
	strict *filler
}

func newGoFiller(options []string) (*filler, error) {
	known := []string{"missingkey=default", "missingkey=invalid", "missingkey=zero", "missingkey=error"}
	for _, option := range options {
		if !slices.Contains(known, option) {
			return nil, fmt.Errorf("unknown option %q; expected one of %s", option, strings.Join(known, ", "))
		}
	}
	with := func(options ...string) *filler {
		base := template.New("").Funcs(functions()).Option(options...)
		return &filler{base: base, parsed: map[string]*template.Template{}}
	}
	f := with(options...)
	f.strict = with("missingkey=error")
	return f, nil
}

// value returns a copy of decoded YAML with every string and key filled in. As in Argo CD, a key whose value is
// null is dropped.
func (f *filler) value(written any, at manifest.Path, params parameters) (any, error) {
	switch written := written.(type) {
	case string:
		if f.usesOwnParameters(written, at, params) {
			return written, nil
		}
		text, err := f.text(written, params)
		return text, faultAt(at, err)
	case []any:
		items := make([]any, len(written))
		for i, item := range written {
			var err error
			if items[i], err = f.value(item, at.Index(i), params); err != nil {
				return nil, err
			}
		}
		return items, nil
	case map[string]any:
		fields := make(map[string]any, len(written))
		for _, key := range slices.Sorted(maps.Keys(written)) {
			if written[key] == nil {
				continue
			}
			name, err := f.text(key, params)
			if err == nil {
				fields[name], err = f.value(written[key], at.Key(key), params)
			}
			if err != nil {
				return nil, faultAt(at.Key(key), err)
			}
		}
		return fields, nil
	}
	return written, nil
}

// usesOwnParameters tells whether a text is one of the values of a matrix's second generator, and needs a parameter
// that the first does not have. Such a text waits until its own generator has run.
func (f *filler) usesOwnParameters(written string, at manifest.Path, params parameters) bool {
	// The path ends as generators[1].git.values.KEY does.
	last := at[max(0, len(at)-5):]
	if f.strict == nil || len(last) < 5 || last[0].Key != "generators" || last[3].Key != "values" {
		return false
	}
	_, err := f.strict.text(written, params)
	return err != nil && strings.Contains(err.Error(), "map has no entry for key")
}

func (f *filler) text(written string, params parameters) (string, error) {
	switch {
	case !strings.Contains(written, "{{"):
		return written, nil
	case f.base == nil:
		return replaceNames(written, params)
	}
	parsed, err := f.parse(written)
	var output boundedText
	if err == nil {
		err = parsed.Execute(&output, params)
	}
	if err != nil {
		// Go's messages give the template's name, which is empty.
		nameless := strings.NewReplacer("template: :", "template line ", ` executing ""`, "")
		return "", errors.New(nameless.Replace(err.Error()))
	}
	return output.text.String(), nil
}

func (f *filler) parse(written string) (*template.Template, error) {
	if parsed, found := f.parsed[written]; found {
		return parsed, nil
	}
	// Each text gets a template of its own, so that it cannot see what another defines.
	parsed, err := f.base.Clone()
	if err == nil {
		parsed, err = parsed.Parse(written)
	}
	if err == nil {
		f.parsed[written] = parsed
	}
	return parsed, err
}

type boundedText struct{ text strings.Builder }

func (b *boundedText) Write(more []byte) (int, error) {
	if b.text.Len()+len(more) > maxText {
		return 0, fmt.Errorf("the template gives more than %d MiB", maxText>>20)
	}
	return b.text.Write(more)
}

// replaceNames leaves a {{name}} as it is unless there is a string of that name.
func replaceNames(written string, params parameters) (string, error) {
	if !hasTagOnOneLine(written) {
		return written, nil
	}
	var output strings.Builder
	for {
		before, rest, opened := strings.Cut(written, "{{")
		output.WriteString(before)
		if !opened {
			return output.String(), nil
		}
		tag, after, closed := strings.Cut(rest, "}}")
		if !closed {
			return "", errors.New("a {{ is never closed")
		}
		name := strings.TrimSpace(tag)
		if value, isString := params[name].(string); isString && name != "" {
			output.WriteString(value)
		} else {
			output.WriteString("{{" + tag + "}}")
		}
		written = after
	}
}

func hasTagOnOneLine(text string) bool {
	for line := range strings.Lines(text) {
		if _, rest, _ := strings.Cut(line, "{{"); strings.Contains(rest, "}}") {
			return true
		}
	}
	return false
}
