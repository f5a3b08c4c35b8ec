package store

import (
	"os"
	"path/filepath"
)

// File returns a directory that holds one file. The same content gives the same directory.
func (s *Store) File(name string, content []byte) (dir string, err error) {
	return s.Dir("file "+name+" "+string(content), func(dir string) error {
		return os.WriteFile(filepath.Join(dir, name), content, 0o600)
	})
}
