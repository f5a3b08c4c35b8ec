package batch

import (
	"sync"

	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// memory asks a file system each question once, and lets the builds share the answers.
// A build calls only CleanedAbs and ReadFile.
type memory struct {
	filesys.FileSystem
	mu     sync.Mutex
	places map[string]place
	texts  map[string]content
}

// place is a path with its links resolved. The file is empty if the path is a directory.
type place struct {
	dir  filesys.ConfirmedDir
	file string
	err  error
}

type content struct {
	text []byte
	err  error
}

// CleanedAbs implements filesys.FileSystem.
func (m *memory) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	p, known := m.places[name]
	if !known {
		p.dir, p.file, p.err = m.FileSystem.CleanedAbs(name)
		m.places[name] = p
	}
	return p.dir, p.file, p.err
}

// ReadFile implements filesys.FileSystem.
func (m *memory) ReadFile(name string) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	c, known := m.texts[name]
	if !known {
		c.text, c.err = m.FileSystem.ReadFile(name)
		m.texts[name] = c
	}
	return c.text, c.err
}
