package probe

import (
	"encoding/json"
	"path"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// File is a file that a render read.
type File struct {
	Workspace *workspace.Workspace
	// Name is the workspace's, and Display the one for messages.
	Name, Display string
	// Text is as the author wrote it.
	Text []byte
	// Opened tells whether Helm or kustomize asked for the file. ytt reads others too, to look for markup.
	Opened bool
}

// Kustomization is such a file as ytt leaves it.
type Kustomization struct {
	*File
	Fields map[string]any
	Origin manifest.Origin
}

// Edits are changed copies of kustomizations.
type Edits map[string]map[string]any

// Of returns the copy of a kustomization that is to be changed.
func (e Edits) Of(k Kustomization) map[string]any {
	if e[k.Display] == nil {
		e[k.Display] = values.Copy(k.Fields)
	}
	return e[k.Display]
}

// Read is told of each file that comes off the disk, and returns the text that the render is to see.
func (p *Probe) Read(ws *workspace.Workspace, name string, text []byte) []byte {
	p.files.Lock()
	defer p.files.Unlock()
	file := p.file(ws, name)
	file.Text = text
	if replaced, found := p.Written[file.Display]; found {
		return replaced
	}
	return text
}

func (p *Probe) file(ws *workspace.Workspace, name string) *File {
	display := ws.Display(name)
	if p.Files[display] == nil {
		p.Files[display] = &File{Workspace: ws, Name: name, Display: display}
	}
	return p.Files[display]
}

// Opener puts the probe between ytt and the later stages.
func (p *Probe) Opener(inner input.Opener) input.Opener { return opener{inner, p} }

type opener struct {
	input.Opener
	probe *Probe
}

func (o opener) Open(ws *workspace.Workspace, name string) (input.File, error) {
	o.opened(ws, name)
	return o.Opener.Open(ws, name)
}

func (o opener) OpenYAML(ws *workspace.Workspace, name string) (input.File, error) {
	seen := o.opened(ws, name)
	file, err := o.Opener.OpenYAML(ws, name)
	if err != nil || !detect.IsKustomization(path.Base(name)) {
		return file, err
	}
	// kustomize reports a file that is not one map.
	docs, _ := file.Documents()
	if len(docs) != 1 {
		return file, nil
	}
	o.probe.files.Lock()
	defer o.probe.files.Unlock()
	fields, isMap := docs[0].Value.(map[string]any)
	if isMap && !slices.ContainsFunc(o.probe.Kustomizations, func(k Kustomization) bool { return k.File == seen }) {
		o.probe.Kustomizations = append(o.probe.Kustomizations, Kustomization{seen, fields, docs[0].Origin})
	}
	if edited, found := o.probe.Edited[seen.Display]; found {
		file.Origins = []manifest.Origin{docs[0].Origin}
		file.Text, err = json.Marshal(edited)
	}
	return file, err
}

func (o opener) opened(ws *workspace.Workspace, name string) *File {
	o.probe.files.Lock()
	defer o.probe.files.Unlock()
	file := o.probe.file(ws, name)
	file.Opened = true
	return file
}

// List returns the entries under a key, such as patches.
func (k Kustomization) List(key string) []any {
	entries, _ := k.Fields[key].([]any)
	return entries
}
