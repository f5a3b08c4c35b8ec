package store

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

const (
	scratchPrefix = "cmp-clone-"
	// AbandonedAfter is far longer than a live process takes between making a file and finishing with it, or locking it.
	AbandonedAfter = time.Minute
)

// newScratch makes a directory that is locked while this process lives.
func newScratch(temp string) (dir string, remove func(), err error) {
	if dir, err = os.MkdirTemp(temp, scratchPrefix); err != nil {
		return "", nil, err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	// Where locks do not work, the sweep cannot take one either.
	_, _ = lock.TryLock()
	return dir, func() {
		lock.Close()
		os.RemoveAll(dir)
	}, nil
}

// sweep removes the directories whose process is gone.
func sweep(temp string) {
	entries, _ := os.ReadDir(temp)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), scratchPrefix) {
			continue
		}
		if info, err := entry.Info(); err != nil || time.Since(info.ModTime()) < AbandonedAfter {
			continue
		}
		dir := filepath.Join(temp, entry.Name())
		lock := flock.New(filepath.Join(dir, "lock"))
		if free, _ := lock.TryLock(); free {
			lock.Close()
			os.RemoveAll(dir)
		}
	}
}

// Make returns a new private directory for [At], with no links in its path.
func Make(prefix string) (string, error) {
	dir, err := os.MkdirTemp("", prefix)
	if err != nil {
		return "", fmt.Errorf("no temporary directory can be made; set TMPDIR to a writable one: %w", err)
	}
	return workspace.Physical(dir)
}

// Remove removes a directory from [Make], with all that it holds.
func Remove(dir string) { os.RemoveAll(dir) }
