package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// sidecarDir holds a directory for each repository that Argo CD has sent to the sidecar.
const sidecarDir = "_cmp_server"

// WasSent tells whether dir is part of a repository that Argo CD has sent.
func WasSent(dir string) bool {
	root, _ := FindRoot(dir)
	return wasSent(root)
}

func wasSent(root string) bool { return filepath.Base(filepath.Dir(root)) == sidecarDir }

// FindRoot returns the root of the repository that holds dir, or "" if there is none.
// What Argo CD unpacks may lack .git, or be a part of the repository, so its directory comes first.
func FindRoot(dir string) (string, error) {
	dir, err := Physical(dir)
	if err != nil {
		return "", err
	}
	sent, checkout := "", ""
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		// The outermost counts: a repository may hold a directory of that name too.
		if wasSent(dir) {
			sent = dir
		}
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil && checkout == "" {
			checkout = dir
		}
	}
	if sent != "" {
		return sent, nil
	}
	return checkout, nil
}

// RootOf returns the directory that confines the reads of a run on dir. That is given, unless it is empty, or else
// the root of dir's repository. Without one it is the working directory, or dir itself if that lies outside.
func RootOf(dir, given string) (string, error) {
	for _, path := range []string{dir, cmp.Or(given, dir)} {
		if !IsDir(path) {
			return "", fmt.Errorf("%s is not a directory", path)
		}
	}
	if given != "" {
		return Physical(given)
	}
	if root, err := FindRoot(dir); root != "" || err != nil {
		return root, err
	}
	physical, _ := Physical(dir) // FindRoot has resolved it.
	if here, err := Physical("."); err == nil && Below(physical, here) {
		return here, nil
	}
	return physical, nil
}

// NameIn returns the name that a path of the operating system has below a root, with its links resolved.
func NameIn(root, path string) (string, error) {
	physical, err := Physical(path)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, cmp.Or(errors.Unwrap(err), err))
	}
	name, err := (&Workspace{dir: root}).nameOf(physical)
	if err != nil {
		return "", fmt.Errorf("%s %w", path, ErrOutside)
	}
	return name, nil
}

// IsDir tells whether a path that the user named leads to a directory.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// unsentPart returns the root's path in the repository if Argo CD sent only a part of that, and otherwise "".
// name is the app's directory in what was sent, and sourcePath is the Application's path.
func (w *Workspace) unsentPart(sourcePath, name string) string {
	if !wasSent(w.dir) {
		return ""
	}
	sourcePath = path.Clean("/" + sourcePath)
	// A path that leads to the app through a link may end in the app's name too.
	if target, err := w.Real(path.Clean("." + sourcePath)); err == nil && target == name {
		return ""
	}
	if name == "." {
		return sourcePath[1:]
	}
	above, found := strings.CutSuffix(sourcePath, "/"+name)
	if !found {
		return ""
	}
	return strings.TrimPrefix(above, "/")
}
