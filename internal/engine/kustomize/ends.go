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
func checkEnds(name string, text []byte) error {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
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
	return input.Errorf(manifest.Position{File: name, Line: line + 1},
		"the document has ended before this line, and kustomize would drop the rest; "+
			"check the indentation, or put --- before it")
}
