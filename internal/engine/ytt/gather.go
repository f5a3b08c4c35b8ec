package ytt

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/sys/parallel"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
)

// purpose says what will become of a tree.
type purpose int

const (
	// forManifests means that all of it is output, so nothing may be passed over in silence.
	forManifests purpose = iota
	// forKustomize means that a later stage asks for the files it wants, and reports those it cannot have.
	forKustomize
)

// gather lists and classifies a tree's files, in ytt's order.
func gather(ws *workspace.Workspace, dir string, use purpose) ([]*member, error) {
	inputs, err := list(ws, dir, "", use)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(inputs, func(a, b *member) int { return strings.Compare(a.path, b.path) })
	return parallel.Map(inputs, func(in *member) (*member, error) { return in, in.classify(false) })
}

func list(ws *workspace.Workspace, dir, prefix string, use purpose) ([]*member, error) {
	entries, err := ws.List(dir)
	if err != nil {
		return nil, err
	}
	inLibrary := strings.Contains("/"+prefix+"/", "/"+privateLibraries+"/")
	isChart := detect.Scan(entries).Chart && !inLibrary
	if isChart && prefix != "" && use == forKustomize {
		return nil, nil
	}
	var inputs []*member
	for _, entry := range entries {
		base := entry.Name()
		if strings.HasPrefix(base, ".") || isChart && (base == "templates" || base == "charts" || base == "crds") {
			continue
		}
		name, mode := path.Join(dir, base), entry.Type()
		if mode&fs.ModeSymlink != 0 {
			if mode, err = follow(ws, name, use, inLibrary || base == privateLibraries); err != nil {
				return nil, err
			}
		}
		if mode.IsRegular() {
			inputs = append(inputs, &member{ws: ws, name: name, path: path.Join(prefix, base)})
		} else if mode.IsDir() {
			inner, err := list(ws, name, path.Join(prefix, base), use)
			if err != nil {
				return nil, err
			}
			inputs = append(inputs, inner...)
		}
	}
	return inputs, nil
}

// follow returns the type of a link's target, or that of a link if it is to be passed over.
func follow(ws *workspace.Workspace, name string, use purpose, isLibrary bool) (fs.FileMode, error) {
	info, err := ws.Stat(name)
	switch {
	case err == nil && (isLibrary || !info.IsDir()):
		return info.Mode().Type(), nil
	case use == forKustomize && !isLibrary, errors.Is(err, fs.ErrNotExist) && !isManifestName(name):
		return fs.ModeSymlink, nil
	case err == nil:
		return 0, fmt.Errorf("%s is a link to a directory, which ytt does not follow; name its target in ytt-files", ws.Display(name))
	}
	return 0, err
}

// covers tells whether gathering root took in dir, as far as the name can tell.
func covers(root, dir string) bool {
	return workspace.Below(dir, root) && !strings.Contains("/"+relative(root, dir), "/.") || root == dir
}

func relative(dir, name string) string {
	// Both are relative to one root, so there always is an answer.
	rel, _ := filepath.Rel(dir, name)
	return filepath.ToSlash(rel)
}

// gatherAround returns the named YAML files with what they may need: the schemas, data values and overlays
// beside them or in dir, and the libraries and data below. Other templates are left alone unless tree is set,
// since another site's values file need not evaluate with this site's data values.
func gatherAround(ws *workspace.Workspace, dir string, names []string, tree bool) ([]*member, error) {
	dirs := []string{dir}
	for _, name := range names {
		dirs = append(dirs, path.Dir(name))
	}
	var inputs []*member
	seen := map[string]bool{}
	for _, name := range names {
		in := &member{ws: ws, name: name, path: relative(dir, name)}
		if err := in.classify(true); err != nil {
			return nil, err
		}
		if !seen[name] {
			inputs, seen[name] = append(inputs, in), true
		}
	}
	for i, around := range dirs {
		if slices.Contains(dirs[:i], around) {
			continue
		}
		found, err := gather(ws, around, forKustomize)
		if err != nil {
			return nil, err
		}
		for _, in := range found {
			if seen[in.name] {
				continue
			}
			in.path, seen[in.name] = relative(dir, in.name), true
			supports := slices.Contains(dirs, path.Dir(in.name)) && (in.declares || in.overlays)
			if in.role != library && !supports && (!tree || around != dir) {
				in.role = data
			}
			inputs = append(inputs, in)
		}
	}
	// Order is precedence: the app's directory, then those of the values files as they were given.
	rank := func(in *member) int { return slices.Index(dirs, path.Dir(in.name)) }
	slices.SortStableFunc(inputs, func(a, b *member) int {
		if byDir := max(rank(a), 0) - max(rank(b), 0); byDir != 0 {
			return byDir
		}
		return strings.Compare(a.path, b.path)
	})
	return inputs, nil
}

// moreInputs returns the files of ytt-files, named as a further -f flag would name them.
func (e *Evaluator) moreInputs(own []*member) ([]*member, error) {
	var more []*member
	for _, name := range e.Files {
		info, err := e.Workspace.Stat(name)
		if err != nil {
			return nil, fmt.Errorf("ytt-files: %w", err)
		}
		found := []*member{{ws: e.Workspace, name: name, path: path.Base(name)}}
		if info.IsDir() {
			found, err = gather(e.Workspace, name, forManifests)
		} else {
			err = found[0].classify(false)
		}
		if err != nil {
			return nil, err
		}
		for _, in := range found {
			taken := slices.Concat(own, more)
			if slices.ContainsFunc(taken, func(o *member) bool {
				return o.name == in.name && o.role == in.role && (o.path == in.path || in.role != library)
			}) {
				continue
			}
			if in.role == library && hasPath(taken, in.path) {
				return nil, fmt.Errorf("ytt-files: %s: another input is also called %s, so load could mean either", in.display(), in.path)
			}
			// Two inputs may well both have a values.yaml, and outputs are told apart by path.
			for hasPath(taken, in.path) {
				in.path = path.Join(path.Dir(in.path), "~"+path.Base(in.path))
			}
			in.shared = true
			more = append(more, in)
		}
	}
	return more, nil
}
