package kustomize

import (
	"bytes"
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// checkEnds refuses text between a document's end and the next ---, which the library drops in silence.
// Any other fault passes, since the library reports it.
func checkEnds(file input.File) error {
	decoder := yaml.NewDecoder(bytes.NewReader(file.Text))
	var err error
	for err == nil {
		err = decoder.Decode(new(yaml.Node))
	}
	if !strings.HasSuffix(err.Error(), "<document start>") {
		return nil
	}
	// The message counts lines from 0, and gives none for the first.
	var line int
	_, _ = fmt.Sscanf(err.Error(), "yaml: line %d:", &line)
	return input.Errorf(manifest.Position{File: file.Name, Line: line + 1},
		"the document has ended before this line, and kustomize would drop the rest; "+
			"check the indentation, or put --- before it")
}

// mayEndEarly spares most files the parse of checkEnds. A map at the left margin ends only at a marker or a directive.
func mayEndEarly(text string) bool {
	isFirst := true
	for line := range strings.Lines(text) {
		switch line = strings.TrimRight(line, " \r\n"); {
		case line == "" || line[0] == '#':
		case line == "---":
			isFirst = true
		case strings.HasPrefix(line, "---"), strings.HasPrefix(line, "..."), line[0] == '%':
			return true
		case isFirst && !strings.HasPrefix(line, "apiVersion: ") && !strings.HasPrefix(line, "kind: "):
			return true
		default:
			isFirst = false
		}
	}
	// YAML ends a line at these too.
	return strings.ContainsFunc(text, func(r rune) bool { return r == '\u0085' || r == '\u2028' || r == '\u2029' })
}
