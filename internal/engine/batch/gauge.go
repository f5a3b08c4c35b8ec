package batch

import (
	"bytes"
	"errors"

	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// large is the size, in documents and entries of kustomizations, from which batches are worth a survey.
const large = 100

// Gauge is a file system that fails a whole build as soon as that proves to be large. So a small app pays nothing
// for batches.
type Gauge struct {
	filesys.FileSystem
	size int
}

// IsLarge tells whether the build was stopped, in which case its result means nothing.
func (g *Gauge) IsLarge() bool { return g.size > large }

// ReadFile implements filesys.FileSystem.
func (g *Gauge) ReadFile(name string) ([]byte, error) {
	var text []byte
	var err error
	if !g.IsLarge() {
		text, err = g.FileSystem.ReadFile(name)
		g.size += bytes.Count(text, []byte(separator))
		if isKustomization(name) {
			g.size += bytes.Count(text, []byte("\n- "))
		}
	}
	if g.IsLarge() {
		return nil, errors.New("the kustomization is large enough for batches")
	}
	return text, err
}
