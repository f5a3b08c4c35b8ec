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
func (f fileSystem) ReadFile(mounted string) ([]byte, error) {
	r := f.run
	mounted = path.Clean(mounted)
	file, made := r.made[mounted]
	if !made {
		ws, name, err := r.locate(mounted)
		if err != nil {
			return nil, err
		}
		found, err := r.build.follow(ws, name)
		switch {
		case err != nil:
			return nil, r.unreadable(mounted, err)
		case found.isDir:
			return nil, errors.New(notAFile)
		case r.isKustomization(mounted):
			r.entering = ""
			text, err := r.rewrite(ws, name)
			return text, r.fail(err)
		case r.listed[mounted] != 0:
			file, err = r.build.Opener.OpenYAML(ws, name)
		default:
			if file, err = r.build.Opener.Open(ws, name); err == nil {
				err = input.CheckAliases(file.Name, file.Text)
			}
		}
		if err != nil {
			return nil, r.fail(err)
		}
	}
	if err := r.grow(bytes.Count(file.Text, []byte("\n---\n"))); err != nil {
		return nil, err
	}
	as := r.listed[mounted]
	if as != 0 && mayEndEarly(string(file.Text)) {
		if err := checkEnds(file); err != nil {
			return nil, r.fail(err)
		}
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
