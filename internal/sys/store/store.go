// Package store keeps what a run computes once, for all of its goroutines and worker processes.
package store

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"

	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

// Store maps keys to bytes and to directories. It is safe for concurrent use.
type Store struct {
	dir string
	// private keeps bytes in memory, and directories in one scratch directory, which remove removes.
	private bool
	memory  Memo[string, []byte]
	remove  func()
}

// At returns the Store in a directory, which the caller makes, keeps private and removes. It does no I/O.
func At(dir string) *Store { return &Store{dir: dir} }

// Private returns a Store for one process. It keeps bytes in memory, and directories below temp until Close.
func Private(temp string) *Store { return &Store{dir: temp, private: true} }

// Bytes returns what compute returned for the key. Other callers wait while it runs. If it fails, or its process is
// killed, nothing is kept, and the next caller computes. The result must not be changed.
func (s *Store) Bytes(key string, compute func() ([]byte, error)) ([]byte, error) {
	if s.private {
		return s.memory.Get(key, compute)
	}
	sum := sha256.Sum256([]byte(key))
	file := filepath.Join(s.dir, hex.EncodeToString(sum[:]))
	// The system frees the lock of a killed process, and the value appears only by rename.
	lock := flock.New(file + ".lock")
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	defer lock.Close()
	data, err := os.ReadFile(file)
	if !errors.Is(err, fs.ErrNotExist) {
		return data, err
	}
	if data, err = compute(); err != nil {
		return nil, err
	}
	if err := os.WriteFile(file+".partial", data, 0o600); err != nil {
		return nil, err
	}
	return data, os.Rename(file+".partial", file)
}

// Dir is like Bytes for a directory, which fill gets empty. Its path is absolute and has no links.
func (s *Store) Dir(key string, fill func(dir string) error) (string, error) {
	dir, err := s.Bytes("\x00dir "+key, func() ([]byte, error) {
		parent, err := s.parent()
		if err != nil {
			return nil, err
		}
		// Each attempt has a new directory, since the children of a killed process may still write to the last.
		attempt, err := os.MkdirTemp(parent, "")
		if err != nil {
			return nil, err
		}
		dir, err := workspace.Physical(attempt)
		if err == nil {
			err = fill(dir)
		}
		if err != nil {
			os.RemoveAll(attempt)
		}
		return []byte(dir), err
	})
	return string(dir), err
}

// File returns a directory that holds one file. The same content gives the same directory.
func (s *Store) File(name string, content []byte) (dir string, err error) {
	return s.Dir("file "+name+" "+string(content), func(dir string) error {
		return os.WriteFile(filepath.Join(dir, name), content, 0o600)
	})
}

// parent returns where directories are made.
func (s *Store) parent() (string, error) {
	if !s.private {
		return s.dir, nil
	}
	dir, err := s.memory.Get("\x00scratch", func() ([]byte, error) {
		sweep(s.dir)
		dir, remove, err := newScratch(s.dir)
		s.remove = remove
		return []byte(dir), err
	})
	return string(dir), err
}

// Close removes the directories of a private Store, and forgets its keys.
func (s *Store) Close() {
	s.memory.cells.Clear()
	if s.remove != nil {
		s.remove()
	}
}

// Memo keeps what was made without error, and makes each value once however many ask at a time.
type Memo[K comparable, V any] struct{ cells sync.Map }

type cell[V any] struct {
	sync.Mutex
	value V
	made  bool
}

// Get returns what build returned for the key.
func (m *Memo[K, V]) Get(key K, build func() (V, error)) (V, error) {
	stored, _ := m.cells.LoadOrStore(key, &cell[V]{})
	c := stored.(*cell[V])
	c.Lock()
	defer c.Unlock()
	if c.made {
		return c.value, nil
	}
	value, err := build()
	c.value, c.made = value, err == nil
	return value, err
}
