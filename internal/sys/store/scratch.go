package store

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

const (
	scratchPrefix = "cmp-clone-"
	// AbandonedAfter is far longer than a live process takes between making a file and finishing with it, or locking it.
	AbandonedAfter = time.Minute
)

// scratch is a directory below temp that is made on first use, and locked while this process lives.
type scratch struct {
	temp  string
	mutex sync.Mutex
	lock  *flock.Flock
}

func (s *scratch) open() (string, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.lock == nil {
		sweep(s.temp)
		dir, err := os.MkdirTemp(s.temp, scratchPrefix)
		if err != nil {
			return "", err
		}
		s.lock = flock.New(filepath.Join(dir, "lock"))
		// Where locks do not work, the sweep cannot take one either.
		_, _ = s.lock.TryLock()
	}
	return filepath.Dir(s.lock.Path()), nil
}

func (s *scratch) remove() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.lock != nil {
		s.lock.Close()
		os.RemoveAll(filepath.Dir(s.lock.Path()))
		s.lock = nil
	}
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
