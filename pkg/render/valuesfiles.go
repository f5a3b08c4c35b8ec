package render

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

// valuesFile is a file of Helm values, in the app's repository or in another source's.
type valuesFile struct {
	// ws is nil if name is a URL.
	ws   *workspace.Workspace
	name string
}

func (f valuesFile) display() string {
	if f.ws == nil {
		return redact.URL(f.name)
	}
	return f.ws.Display(f.name)
}

// valuesFiles expands helm-values-files. A file counts once: where it is named outright, or else where a glob first
// matches it.
func (j *job) valuesFiles() ([]valuesFile, error) {
	var files, outright []valuesFile
	matches := make([][]valuesFile, len(j.HelmValuesFiles))
	paths := make([]string, len(j.HelmValuesFiles))
	for i, written := range j.HelmValuesFiles {
		reference, err := sops.ParseReference(written)
		if err != nil {
			return nil, err
		}
		paths[i] = reference.Path
		matches[i], err = j.expand(reference.Path)
		mayBeMissing := j.HelmIgnoreMissingValuesFiles || reference.IsOptional
		if err != nil && (!mayBeMissing || !errors.Is(err, fs.ErrNotExist)) {
			return nil, err
		}
		if !isGlob(reference.Path) {
			outright = append(outright, matches[i]...)
		}
		for _, file := range matches[i] {
			if reference.Path != written {
				j.forHelmSecrets = append(j.forHelmSecrets, file.display())
			}
		}
	}
	for i, written := range paths {
		for _, file := range matches[i] {
			if !slices.Contains(files, file) && (!isGlob(written) || !slices.Contains(outright, file)) {
				files = append(files, file)
			}
		}
	}
	return files, nil
}

func isGlob(written string) bool {
	return !input.IsURL(written) && strings.ContainsAny(written, "*?[")
}

func (j *job) expand(written string) ([]valuesFile, error) {
	if input.IsURL(written) {
		return []valuesFile{{name: written}}, nil
	}
	ws, dir, written, err := j.repositoryOf(written)
	if err != nil {
		return nil, err
	}
	if isGlob(written) {
		names, err := ws.Glob(dir, written)
		files := make([]valuesFile, len(names))
		for i, name := range names {
			files[i] = valuesFile{ws, name}
		}
		return files, err
	}
	name, err := ws.Resolve(dir, written)
	if err == nil {
		_, err = ws.Stat(name)
	}
	if err != nil {
		return nil, err
	}
	return []valuesFile{{ws, name}}, nil
}

// repositoryOf returns the repository that a path leads into, the directory that it starts from, and the rest of it.
// That is the app's own directory, unless the path starts with another source's name, as in $values/prod.yaml.
func (j *job) repositoryOf(written string) (ws *workspace.Workspace, dir, rest string, err error) {
	ref, rest, _ := strings.Cut(written, "/")
	other, isRef := j.Native.Refs[ref]
	if !isRef {
		return j.ws, j.dir, written, nil
	}
	if other.Dir == j.Root.Dir {
		return j.ws, ".", rest, nil
	}
	root, err := j.renderer.open(Source{Root: other, Dir: "."})
	return root.ws, root.dir, rest, err
}

func (j *job) readValuesFile(ctx context.Context, file valuesFile) (input.File, error) {
	if file.ws != nil {
		read, err := j.files.OpenYAML(file.ws, file.name)
		return read, input.AskedBy("Helm", err)
	}
	text, err := j.renderer.remote.Get(ctx, file.name)
	if err != nil {
		return input.File{}, fmt.Errorf("helm-values-files: %w", err)
	}
	downloaded := input.File{Name: file.display(), Text: workspace.Text(text)}
	j.secrets.Note(downloaded)
	return j.secrets.Reveal(downloaded)
}
