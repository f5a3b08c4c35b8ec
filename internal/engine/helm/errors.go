package helm

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
)

// explain condenses the engine's chain of includes to the innermost place and its reason.
// It drops the strings that were given to tpl, which are values.
func (r *rendering) explain(err error) error {
	var (
		quoted = regexp.MustCompile(
			`(?:error during tpl function execution for|cannot parse template) "(?:[^"\\]|\\.)*": `)
		place = regexp.MustCompile(`(?:template: |(?:parse|execution) error (?:at|in) \()` +
			`([^\n:()]+)(?::(\d+))?(?::\d+)?\)?: (?:executing "[^"]*" )?`)
	)
	text := quoted.ReplaceAllString(err.Error(), "")
	at := r.at(r.root, chartFile)
	for _, match := range place.FindAllStringSubmatchIndex(text, -1) {
		if file, known := r.templates[text[match[2]:match[3]]]; known {
			at.File, at.Line = r.names[file], 0
			if match[4] >= 0 {
				at.Line, _ = strconv.Atoi(text[match[4]:match[5]])
			}
		}
	}
	if matches := place.FindAllStringIndex(text, -1); matches != nil {
		text = text[matches[len(matches)-1][1]:]
	}
	if strings.Contains(text, "rendering template has a nested reference name") {
		text = "a template includes itself without end"
	}
	return input.Errorf(at, "%s", strings.Join(strings.Fields(text), " "))
}
