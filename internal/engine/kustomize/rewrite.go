package kustomize

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/engine/batch"
	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/sys/parallel"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// mention finds the entry that names one of the library's paths. If none does, it gives the latest kustomization.
func (r *run) mention(mounted string) (manifest.Position, string) {
	at := manifest.Position{File: r.build.Workspace.Display(r.build.Dir)}
	for _, k := range r.read {
		at.File = k.file.Name
	}
	for _, k := range slices.Backward(r.read) {
		found, written := k.place(func(text string) bool {
			// A generator's file may be given as key=path.
			file := text[strings.IndexByte(text, '=')+1:]
			return text == mounted || file == mounted || k.path(file) == mounted
		})
		if written != "" {
			return found, written
		}
	}
	return at, ""
}

// path returns the name by which the library asks for an entry.
func (k *kustomization) path(entry string) string {
	switch {
	case input.IsURL(entry):
		return entry
	case path.IsAbs(entry):
		return path.Clean(entry)
	}
	return path.Join(k.mounted, entry)
}

// reach returns the name, with its links resolved, of a path that the kustomization gives.
func (k *kustomization) reach(written string) (string, error) {
	name, err := k.ws.Reach(k.dir, written)
	if err != nil {
		return "", err
	}
	return k.ws.Real(name)
}

// openYAML reads a file for a kustomization in the library's place, and under its load restriction.
func (b *Build) openYAML(k *kustomization, written string) (input.File, error) {
	name, err := k.reach(written)
	if err != nil {
		return input.File{}, err
	}
	if !b.LoadAnywhere && !workspace.Below(name, k.dir) {
		return input.File{}, errors.New(k.ws.Display(name) + b.notBelow())
	}
	return b.Opener.OpenYAML(k.ws, name)
}

// rewrite returns a kustomization as the library is to see it.
func (r *run) rewrite(ws *workspace.Workspace, name string) ([]byte, error) {
	k, err := r.build.readKustomization(ws, name)
	if err != nil {
		return nil, err
	}
	if isTop := len(r.read) == 0; isTop && r.build.Edit != nil {
		if err := r.build.Edit(&k.Kustomization); err != nil {
			return nil, input.Errorf(manifest.Position{File: k.file.Name}, "%v", err)
		}
	}
	if err := r.grow(len(k.Resources) + len(k.Patches)); err != nil {
		return nil, err
	}
	k.mounted = r.mounts.path(ws, k.dir)
	r.enter(k)
	// The library looks at one file after another, which is slow for a long list. It gets any error then.
	_, _ = parallel.Map(k.Resources, func(entry string) (target, error) {
		return r.build.follow(ws, path.Join(k.dir, entry))
	})
	if r.build.LoadAnywhere && r.namesOuterFile(k) {
		r.build.Needed = append(r.build.Needed, "--load-restrictor=LoadRestrictionsNone")
	}
	for _, entries := range [][]string{k.Resources, k.Generators, k.Components, k.Transformers, k.Validators} {
		for i, entry := range entries {
			if entries[i], err = r.localize(k, entry); err != nil {
				at, _ := k.place(func(text string) bool { return text == entry })
				return nil, input.Errorf(at, "%v", err)
			}
			if dir, isDir := r.directory(k, entries[i]); isDir {
				k.pending = append(k.pending, dir)
			}
		}
	}
	if err := r.addCharts(k); err != nil {
		return nil, err
	}
	if err := r.runGenerators(k); err != nil {
		return nil, err
	}
	for _, entry := range slices.Concat(k.Generators, k.Transformers, k.Validators) {
		r.listed[k.path(entry)] = asConfig
	}
	for _, entry := range k.Resources {
		r.listed[k.path(entry)] = asResource
	}
	//nolint:staticcheck // Deprecated fields still work.
	for _, patch := range slices.Concat(k.Patches, k.PatchesJson6902) {
		r.listed[k.path(patch.Path)] = asPatch
	}
	for _, patch := range k.PatchesStrategicMerge { //nolint:staticcheck // As above.
		r.listed[k.path(string(patch))] = asPatch
	}
	if r.trace != nil {
		r.trace.markInline(k)
	}
	if k.doc.Value == nil && len(k.Resources) == 0 {
		return nil, input.Errorf(manifest.Position{File: k.file.Name}, "the kustomization is empty")
	}
	return batch.Encode(k.Kustomization)
}

// namesOuterFile tells whether a kustomization names a file that does not lie below it.
func (r *run) namesOuterFile(k *kustomization) bool {
	_, written := k.place(func(text string) bool {
		name := path.Join(k.dir, text[strings.IndexByte(text, '=')+1:])
		if workspace.Below(name, k.dir) {
			return false
		}
		found, err := r.build.follow(k.ws, name)
		return err == nil && !found.isDir
	})
	return written != ""
}

// enter finds the kustomization that led to k. The library goes depth first, and does not say when it returns.
func (r *run) enter(k *kustomization) {
	k.releaseNamespace = k.Namespace
	for len(r.open) > 0 {
		parent := r.open[len(r.open)-1]
		if i := slices.Index(parent.pending, k.mounted); i >= 0 {
			parent.pending = parent.pending[i+1:]
			k.releaseNamespace = cmp.Or(k.Namespace, parent.releaseNamespace)
			break
		}
		r.open = r.open[:len(r.open)-1]
	}
	r.read, r.open = append(r.read, k), append(r.open, k)
}

// directory returns the library's path for an entry that names one.
func (r *run) directory(k *kustomization, entry string) (string, bool) {
	if _, made := r.made[k.path(entry)]; made || strings.Contains(entry, "\n") {
		return "", false
	}
	ws, name, err := r.locate(k.path(entry))
	if err != nil {
		return "", false
	}
	found, _ := r.build.follow(ws, name) // The library asks too, and gets the error.
	return r.mounts.path(ws, found.name), found.isDir
}

// add puts a file that is on no disk beside a kustomization, and returns its entry.
func (r *run) add(k *kustomization, file input.File) string {
	entry := fmt.Sprintf("(input %d)", len(r.made))
	r.made[k.path(entry)] = file
	return entry
}
