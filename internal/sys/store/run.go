package store

import (
	"os"

	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

// Make returns a new private directory for [At], with no links in its path.
func Make(prefix string) (string, error) {
	dir, err := os.MkdirTemp("", prefix)
	if err != nil {
		return "", err
	}
	return workspace.Physical(dir)
}

// Remove removes a directory from [Make], with all that it holds.
func Remove(dir string) { os.RemoveAll(dir) }
