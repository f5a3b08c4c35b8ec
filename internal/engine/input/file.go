// Package input holds what the ytt, Helm and kustomize stages share: their input files, local and remote.
package input

import (
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// File is the input of a stage: the bytes on disk, or what an earlier stage made of them.
type File struct {
	// Name is for messages.
	Name string
	Text []byte
	// Origins has an entry for each document of a file that a stage made, and is nil for a file as written.
	Origins []manifest.Origin
}

// Documents decodes the file. Their origins lead to what the author wrote.
func (f File) Documents() ([]manifest.Document, error) {
	docs, err := manifest.Decode(f.Name, f.Text)
	if f.Origins == nil {
		return docs, err
	}
	if err != nil {
		return nil, InOutput(err)
	}
	for i := range docs {
		docs[i].Origin = manifest.Position{File: f.Name}
		if len(docs) == len(f.Origins) {
			docs[i].Origin = f.Origins[i]
		}
	}
	return docs, nil
}

// Objects decodes a file that must hold nothing else.
func (f File) Objects() ([]manifest.Object, error) {
	docs, err := f.Documents()
	if err != nil {
		return nil, err
	}
	return manifest.Objects(docs)
}

// Opener hands files to Helm and kustomize with their templates evaluated.
type Opener interface {
	// Enter announces a directory whose files belong together, such as a kustomize base.
	Enter(ws *workspace.Workspace, dir string) error
	// Open returns a file that may be anything, and is a template only if its name allows.
	Open(ws *workspace.Workspace, name string) (File, error)
	// OpenYAML returns a file that will be read as YAML, whatever its name.
	OpenYAML(ws *workspace.Workspace, name string) (File, error)
}

// Warning is a fault that does not stop the render.
type Warning struct {
	Code     string
	Position manifest.Position
	// Object and Path are set if the warning is about a field of an object.
	Object  *manifest.Ref
	Path    manifest.Path
	Message string
}
