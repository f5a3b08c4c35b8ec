// Package input holds what the ytt, Helm and kustomize stages share: their input files, local and remote.
package input

import (
	"slices"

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
	// WasUTF16 is set if AsYAML had to convert the text.
	WasUTF16 bool
}

// Documents decodes the file. Their origins lead to what the author wrote.
func (f File) Documents() ([]manifest.Document, error) {
	docs, err := manifest.Decode(f.Name, f.Text)
	if f.Origins == nil {
		return docs, err
	}
	if err != nil {
		return nil, InOutput(err, f.Text)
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
	if err := CheckSeparators(docs); err != nil {
		return nil, err
	}
	return manifest.Objects(docs)
}

// NoOrigins returns the Origins of a file that a stage made and that has no document yet.
func NoOrigins() []manifest.Origin { return []manifest.Origin{} }

// AsYAML returns the file as UTF-8, if it is safe to parse.
func (f File) AsYAML() (File, error) {
	f.Text, f.WasUTF16 = workspace.Text(f.Text), IsUTF16(f.Text)
	if f.Origins != nil {
		return f, nil
	}
	return f, CheckAliases(f.Name, f.Text)
}

// CheckSeparators refuses a document that holds two objects. YAML readers would keep only the second.
func CheckSeparators(docs []manifest.Document) error {
	for _, doc := range docs {
		repeats := func(key string) bool {
			return slices.ContainsFunc(doc.Repeated, func(at manifest.Path) bool {
				return len(at) == 1 && at[0].Key == key
			})
		}
		if repeats("kind") && repeats("metadata") {
			return Errorf(doc.Origin.Locate(manifest.Keys("kind")),
				"a second object begins in this document, and the first would be lost; put --- between them")
		}
	}
	return nil
}

// Opener hands files to Helm and kustomize. ytt.Stack gives them as ytt leaves them, and Disk as they are written.
type Opener interface {
	// Enter announces a directory whose files belong together, such as a kustomize base.
	Enter(ws *workspace.Workspace, dir string) error
	// Open returns a file that may be anything, and is a template only if its name allows.
	Open(ws *workspace.Workspace, name string) (File, error)
	// OpenYAML returns a file that will be read as YAML, whatever its name.
	OpenYAML(ws *workspace.Workspace, name string) (File, error)
	// OpenText returns YAML text that came as a parameter, which messages call name.
	OpenText(name, text string) (File, error)
}
