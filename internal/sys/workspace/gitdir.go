package workspace

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// leadsIntoGit tells whether a name, or a link on its way, enters a .git directory.
// A CI system keeps its token in .git/config.
func (w *Workspace) leadsIntoGit(name string) bool {
	// What leaves the root is for os.Root to refuse.
	resolved, _ := w.nameOf(w.onDisk(name))
	return slices.ContainsFunc(strings.Split(name+"/"+resolved, "/"), func(part string) bool {
		return strings.EqualFold(part, ".git")
	})
}

// onDisk is target for a name that may be one of many files. It resolves their directory only once.
func (w *Workspace) onDisk(name string) string {
	target := filepath.Join(w.target(path.Dir(name)), path.Base(name))
	if info, err := os.Lstat(target); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return w.target(name)
	}
	return target
}

// target returns the path on disk that a name leads to, or "" if there is none.
func (w *Workspace) target(name string) string {
	known, found := w.targets.Load(name)
	if !found {
		known, _ = filepath.EvalSymlinks(filepath.Join(w.dir, name))
		w.targets.Store(name, known)
	}
	target, _ := known.(string)
	return target
}
