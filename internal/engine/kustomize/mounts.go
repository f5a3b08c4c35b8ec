package kustomize

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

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
