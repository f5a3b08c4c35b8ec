package workspace

import (
	"os"
	"path/filepath"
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
