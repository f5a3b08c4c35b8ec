package kustomize

import (
	"bytes"
	"fmt"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/sys/parallel"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// startCheckingEnds runs checkEnds beside the build. It parses the file once more, which would hold up the reading.
func (r *run) startCheckingEnds(file input.File) {
	result := sync.OnceValue(func() error { return checkEnds(file.Name, file.Text) })
	r.ends = append(r.ends, result)
	go func() { _ = result() }() // checkedEnds reads it.
}

// checkedEnds waits for those checks, and returns the fault of the file that was read first.
func (r *run) checkedEnds() error {
	_, err := parallel.Map(r.ends, func(result func() error) (any, error) { return nil, result() })
	return err
}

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
