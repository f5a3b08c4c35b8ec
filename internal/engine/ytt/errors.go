package ytt

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// fault gathers the place that one of ytt's reports is about.
type fault struct {
	// path is ytt's name for the file.
	path string
	line int
}

// note keeps the first place that has a line, or else the first file.
func (f *fault) note(path, line string) {
	number, _ := strconv.Atoi(line)
	if path != "" && f.line == 0 && (f.path == "" || number > 0) {
		f.path, f.line = path, number
	}
}

// explain turns ytt's report into one line that starts with the file. It drops the quoted source lines,
// which may hold a Secret's value or a whole plugin.env entry.
func (r *run) explain(err error) error {
	if err == nil {
		return nil
	}
	var (
		preamble = regexp.MustCompile(
			`Overlaying (data values (schema )?)?\(in following order: [^)]*\): ?|Evaluating \w+ template: ?`)
		named = regexp.MustCompile(`(?:Unmarshaling |Compiling |Parsing |Templating )?(?:YAML |text )?` +
			`(?:template|file) '([^']+)': ?(?:yaml: line (\d+): )?`)
		inline = regexp.MustCompile(`(?:line )?([^\s'"(]+\.(?:ya?ml|star|txt)):(\d+)`)
	)
	var at fault
	text := preamble.ReplaceAllString(err.Error(), "")
	if match := named.FindStringSubmatch(text); match != nil {
		at.note(match[1], match[2])
		text = strings.Replace(text, match[0], "", 1)
	}
	reason := inline.ReplaceAllStringFunc(r.withoutExcerpts(text, &at), func(place string) string {
		match := inline.FindStringSubmatch(place)
		at.note(match[1], match[2])
		return r.display(match[1]) + ":" + match[2]
	})
	reason = withoutInput(reason)
	if at.path == "" {
		return errors.New("ytt: " + reason)
	}
	if m := r.members[at.path]; m != nil {
		reason += m.optOutHint()
	}
	return &manifest.Error{Position: manifest.Position{File: r.display(at.path), Line: at.line}, Reason: reason}
}

// withoutInput rewords the faults for which ytt's YAML parser quotes a value.
func withoutInput(reason string) string {
	for _, rule := range [][2]string{
		{`unknown anchor '.*' referenced`,
			"a value starts with *, but no anchor has its name; if it is text, put it in quotes"},
		{`anchor '.*' value contains itself`, "an anchor's value contains itself"},
		{"cannot decode !!\\w+ `.*` as a !!\\w+", "a value does not fit its tag"},
		{`invalid map key: .*`, "a key is null, a map or a list"},
	} {
		reason = regexp.MustCompile(rule[0]).ReplaceAllLiteralString(reason, rule[1])
	}
	return reason
}

// withoutExcerpts joins a report's own lines, and notes the places of the source lines that it quotes.
func (r *run) withoutExcerpts(text string, at *fault) string {
	excerpt := regexp.MustCompile(`^(?:([^|]+):)? *(\d+|\?) \|(.*)`)
	noise := regexp.MustCompile(`^(\|.*|=+|in \S+|reason:)?$`)
	var parts []string
	heading := ""
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if match := excerpt.FindStringSubmatch(line); match != nil {
			switch starlark := r.starlarkWith(match[2], match[3]); {
			case match[1] != "":
				heading = match[1]
			case starlark != "":
				heading = starlark
			}
			at.note(heading, match[2])
		} else if file, ok := strings.CutSuffix(line, ":"); ok && r.members[file] != nil {
			heading = file
		} else if !noise.MatchString(line) {
			parts = append(parts, strings.TrimSuffix(strings.TrimLeft(line, "-= "), ":"))
		}
	}
	return strings.Join(parts, "; ")
}

// starlarkWith returns the path of the .star file that has this code on this line. ytt quotes those without a name.
func (r *run) starlarkWith(line, code string) string {
	number, _ := strconv.Atoi(line)
	for _, name := range slices.Sorted(maps.Keys(r.members)) {
		if path.Ext(name) != ".star" {
			continue
		}
		lines := bytes.Split(r.members[name].text(), []byte("\n"))
		if number > 0 && number <= len(lines) && string(bytes.TrimSpace(lines[number-1])) == strings.TrimSpace(code) {
			return name
		}
	}
	return ""
}

func (r *run) display(path string) string {
	if m, ok := r.members[path]; ok {
		return m.display()
	}
	return path
}

// optOutHint tells how a file came to be a template, unless its markup is plainly meant for ytt.
func (m *member) optOutHint() string {
	deliberate := regexp.MustCompile(
		`[#(]@-? *(load\(|if |for |def )|#@(data|overlay|schema|yaml|assert|library)/|[:-] +#@ |\(@-?=`)
	switch {
	case m.role != template && m.role != optional, deliberate.Match(m.text()):
		return ""
	case m.isYAML:
		return fmt.Sprintf(`; the "#@" on line %d made this file a ytt template; for a plain comment, write "# @"`,
			m.markup.line)
	}
	return fmt.Sprintf(`; the "(@" on line %d made this file a ytt template; `+
		`for plain text, give the file a name that does not end in .txt`, m.markup.line)
}
