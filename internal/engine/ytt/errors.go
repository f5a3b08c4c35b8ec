package ytt

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// explain turns ytt's report into one line that starts with the file. It drops the quoted source lines,
// which may hold a Secret's value or a whole plugin.env entry.
func (r *run) explain(err error) error {
	if err == nil {
		return nil
	}
	var (
		preamble = regexp.MustCompile(`Overlaying (data values (schema )?)?\(in following order: [^)]*\): ?|Evaluating \w+ template: ?`)
		named    = regexp.MustCompile(`(?:Unmarshaling |Compiling |Parsing |Templating )?(?:YAML |text )?(?:template|file) '([^']+)': ?(?:yaml: line (\d+): )?`)
		excerpt  = regexp.MustCompile(`^(?:(.+):)? *(\d+|\?) \|`)
		noise    = regexp.MustCompile(`^(\|.*|=+|in \S+|reason:)?$`)
		inline   = regexp.MustCompile(`(?:line )?([^\s'"(]+\.(?:ya?ml|star|txt)):(\d+)`)
	)
	var at manifest.Position
	note := func(file, line string) {
		if number, _ := strconv.Atoi(line); at.Line == 0 && (at.File == "" || number > 0) {
			at = manifest.Position{File: r.display(file), Line: number}
		}
	}
	text := preamble.ReplaceAllString(err.Error(), "")
	if match := named.FindStringSubmatch(text); match != nil {
		note(match[1], match[2])
		text = strings.Replace(text, match[0], "", 1)
	}
	var parts []string
	heading := ""
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if match := excerpt.FindStringSubmatch(line); match != nil {
			if match[1] != "" {
				heading = match[1]
			}
			note(heading, match[2])
		} else if file, ok := strings.CutSuffix(line, ":"); ok && r.inputs[file] != nil {
			heading = file
		} else if !noise.MatchString(line) {
			parts = append(parts, strings.TrimSuffix(strings.TrimLeft(line, "-= "), ":"))
		}
	}
	reason := inline.ReplaceAllStringFunc(strings.Join(parts, "; "), func(place string) string {
		match := inline.FindStringSubmatch(place)
		note(match[1], match[2])
		return r.display(match[1]) + ":" + match[2]
	})
	if at.File == "" {
		return errors.New("ytt: " + reason)
	}
	return &manifest.Error{Position: at, Reason: reason}
}

func (r *run) display(path string) string {
	if in, ok := r.inputs[path]; ok {
		return in.display()
	}
	return path
}
