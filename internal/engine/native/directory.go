package native

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/gobwas/glob"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/sys/manifestfile"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Selection is a source's directory: section, which says which files are read.
type Selection struct {
	Recurse                bool   `json:"recurse"`
	Include                string `json:"include"`
	Exclude                string `json:"exclude"`
	DisableExtensionFilter bool   `json:"disableExtensionFilter"`
}

// Files returns the files that Argo CD would read in a directory, in its order. Hidden ones are among them.
func (s Selection) Files(ws *workspace.Workspace, dir string) ([]string, error) {
	// With no separator given, * crosses slashes, as it does in Argo CD.
	include, err := glob.Compile(s.Include)
	if err != nil {
		return nil, fmt.Errorf("directory.include is not a glob: %w", err)
	}
	exclude, err := glob.Compile(s.Exclude)
	if err != nil {
		return nil, fmt.Errorf("directory.exclude is not a glob: %w", err)
	}
	return s.walk(ws, dir, func(name string) bool {
		relative := strings.TrimPrefix(name, dir+"/")
		hasExtension := manifestfile.HasExtension(name) || path.Ext(name) == ".jsonnet"
		included := s.Include == "" || include.Match(relative)
		excluded := s.Exclude != "" && exclude.Match(relative)
		return (hasExtension || s.DisableExtensionFilter) && included && !excluded
	})
}

func (s Selection) walk(ws *workspace.Workspace, dir string, wanted func(name string) bool) ([]string, error) {
	entries, err := ws.List(dir)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		switch name := path.Join(dir, entry.Name()); {
		case entry.IsDir() && s.Recurse:
			below, err := s.walk(ws, name, wanted)
			if err != nil {
				return nil, err
			}
			names = append(names, below...)
		case !entry.IsDir() && wanted(name):
			// A link counts only if it leads to a file.
			info, err := ws.Stat(name)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
			if err == nil && info.Mode().IsRegular() {
				names = append(names, name)
			}
		}
	}
	return names, nil
}

// PassedOver is the fault in a file that Argo CD takes for something other than a manifest.
type PassedOver struct {
	Position manifest.Position
	Reason   string
}

func (p *PassedOver) Error() string { return p.Position.String() + ": " + p.Reason }

// Objects returns the objects in one of a directory's files. Argo CD passes over a YAML file whose first document is
// no object, unless the text has all three of an object's keys. The error is then a *PassedOver.
func Objects(file input.File) ([]manifest.Object, error) {
	docs, decodeErr := manifest.Decode(file.Name, file.Text)
	isJSON := path.Ext(file.Name) == ".json"
	if isJSON && decodeErr == nil && (len(docs) != 1 || !json.Valid(file.Text)) {
		return nil, input.Errorf(manifest.Position{File: file.Name}, "Argo CD expects exactly one JSON object here")
	}
	objects, err := manifest.Objects(docs)
	if err = cmp.Or(err, decodeErr); err == nil {
		return objects, input.CheckSeparators(docs)
	}
	var first manifest.Object
	if len(docs) > 0 {
		first.Data, _ = docs[0].Value.(map[string]any)
	}
	has := func(key string) bool { return bytes.Contains(file.Text, []byte(key)) }
	fault, isPlaced := errors.AsType[*manifest.Error](err)
	if isJSON || !isPlaced || first.Text("kind") != "" || has("apiVersion:") && has("kind:") && has("metadata:") {
		return nil, err
	}
	return nil, &PassedOver{fault.Position, fault.Reason}
}
