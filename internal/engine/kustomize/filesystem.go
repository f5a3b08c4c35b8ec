package kustomize

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
)

// fileSystem is all that the library sees of the disk.
type fileSystem struct {
	// FileSystem is empty. A build calls only CleanedAbs and ReadFile.
	filesys.FileSystem
	run *run
}

// CleanedAbs implements filesys.FileSystem.
func (f fileSystem) CleanedAbs(mounted string) (filesys.ConfirmedDir, string, error) {
	r := f.run
	if _, made := r.made[mounted]; made {
		return filesys.ConfirmedDir(path.Dir(mounted)), path.Base(mounted), nil
	}
	ws, name, err := r.locate(mounted)
	if err != nil {
		return "", "", err
	}
	found, err := r.build.follow(ws, name)
	if err != nil {
		return "", "", r.unreadable(mounted, err)
	}
	resolved := found.name
	switch {
	case found.isDir:
		r.entering = r.mounts.path(ws, resolved)
		return filesys.ConfirmedDir(r.entering), "", nil
	case r.isKustomization(mounted) && workspace.Below(resolved, path.Dir(name)):
		// A link must keep its name, or ReadFile would not know it for a kustomization.
		resolved = name
	case !r.isKustomization(mounted):
		r.listed[r.mounts.path(ws, resolved)] = cmp.Or(r.listed[r.mounts.path(ws, resolved)], r.listed[mounted])
	}
	return filesys.ConfirmedDir(r.mounts.path(ws, path.Dir(resolved))), path.Base(resolved), nil
}

func (r *run) isKustomization(mounted string) bool {
	return path.Dir(mounted) == r.entering && detect.IsKustomization(path.Base(mounted))
}

// ReadFile implements filesys.FileSystem.
func (f fileSystem) ReadFile(mounted string) (text []byte, err error) {
	r := f.run
	mounted = path.Clean(mounted)
	if file, made := r.made[mounted]; made {
		text, err = r.serve(file, r.listed[mounted])
		return text, r.fail(err)
	}
	ws, name, err := r.locate(mounted)
	if err != nil {
		return nil, err
	}
	switch found, failed := r.build.follow(ws, name); {
	case failed != nil:
		return nil, r.unreadable(mounted, failed)
	case found.isDir:
		return nil, errors.New(notAFile)
	case r.isKustomization(mounted):
		r.entering = ""
		text, err = r.rewrite(ws, name)
	default:
		text, err = r.readInput(ws, name, r.listed[mounted])
	}
	return text, r.fail(err)
}

func (r *run) readInput(ws *workspace.Workspace, name string, as use) ([]byte, error) {
	open := r.build.Opener.OpenYAML
	if as == asData {
		open = r.build.Opener.Open
	}
	file, err := open(ws, name)
	if err == nil && as == asData {
		err = input.CheckAliases(file.Name, file.Text)
	}
	if err != nil {
		return nil, err
	}
	return r.serve(file, as)
}

// serve returns the text that the library gets for a file, wherever that came from.
func (r *run) serve(file input.File, as use) ([]byte, error) {
	err := r.grow(bytes.Count(file.Text, []byte("\n---\n")))
	if err == nil && as != asData && mayEndEarly(string(file.Text)) {
		err = checkEnds(file)
	}
	if err != nil {
		return nil, err
	}
	if as == asResource {
		r.resources = append(r.resources, file)
	}
	if r.trace != nil && (as == asResource || as == asPatch) {
		return r.trace.mark(file, as), nil
	}
	return file.Text, nil
}

// mounts holds the directory in which the library finds the repository, and that of each clone.
type mounts map[*workspace.Workspace]string

func newMounts(repository *workspace.Workspace) mounts {
	// The name is random so that no remote base can spell its way into the repository.
	return mounts{repository: "/" + rand.Text()}
}

// addClone gives a clone a mount of its own, even if it differs from another only in its login or submodules.
func (m mounts) addClone(clone *workspace.Workspace) {
	if _, mounted := m[clone]; !mounted {
		m[clone] = fmt.Sprintf("/clone-%.6x", sha256.Sum256([]byte(clone.Display(strconv.Itoa(len(m))))))
	}
}

// path returns the path by which the library knows a name.
func (m mounts) path(ws *workspace.Workspace, name string) string {
	return path.Join("/", m[ws], name)
}

// find is the inverse of path.
func (m mounts) find(mounted string) (ws *workspace.Workspace, name string, found bool) {
	for ws, top := range m {
		if rest, found := strings.CutPrefix(mounted+"/", top+"/"); found {
			return ws, path.Clean("./" + rest), true
		}
	}
	return nil, "", false
}

// display returns a path as messages give it, and any other text unchanged.
func (m mounts) display(mounted string) string {
	if ws, name, found := m.find(mounted); found {
		return ws.Display(name)
	}
	return mounted
}
