package batch

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// selection is the file system of one build: the tree, with only some of its pieces.
type selection struct {
	*tree
	// texts holds the chosen pieces of each file, and entries the resources of each kustomization that lead to them.
	texts   map[*file][][]byte
	entries map[*kustomization]map[int]bool
	// isFirst is set for the build of the tied pieces.
	isFirst bool
}

// selectOnly returns a build of loose pieces. It leaves out the bases that hold none of them.
func (t *tree) selectOnly(pieces []*piece) *selection {
	s := &selection{tree: t, texts: map[*file][][]byte{}, entries: map[*kustomization]map[int]bool{}}
	for _, p := range pieces {
		s.texts[p.of] = append(s.texts[p.of], p.text)
		s.keep(p.of.listings)
	}
	return s
}

// selectAll returns the build of the tied pieces. It has every kustomization whole, so that none goes unjudged.
func (t *tree) selectAll(pieces []*piece) *selection {
	s := t.selectOnly(pieces)
	s.isFirst = true
	for _, k := range t.kustomizations {
		s.keep(k.listings)
	}
	return s
}

// keep retains entries, and those that lead to their kustomizations.
func (s *selection) keep(listings []listing) {
	for _, l := range listings {
		if s.entries[l.in] == nil {
			s.entries[l.in] = map[int]bool{}
			s.keep(l.in.listings)
		}
		s.entries[l.in][l.index] = true
	}
}

// ReadFile implements filesys.FileSystem.
func (s *selection) ReadFile(name string) ([]byte, error) {
	if k, found := s.kustomizations[name]; found {
		return s.narrow(k)
	}
	if f, found := s.files[name]; found {
		return bytes.Join(s.texts[f], []byte(separator[1:])), nil
	}
	return s.tree.ReadFile(name)
}

// narrow returns a kustomization as this build is to see it.
func (s *selection) narrow(k *kustomization) ([]byte, error) {
	narrowed := k.Kustomization
	narrowed.Resources = []string{}
	for _, index := range slices.Sorted(maps.Keys(s.entries[k])) {
		if index >= 0 {
			narrowed.Resources = append(narrowed.Resources, k.Resources[index])
		}
	}
	if !s.isFirst {
		// These make tied objects, or fail unless they find one.
		narrowed.ConfigMapGenerator, narrowed.SecretGenerator, narrowed.Replicas = nil, nil, nil
		narrowed.PatchesStrategicMerge = nil //nolint:staticcheck // Deprecated fields still work.
		narrowed.Patches = slices.DeleteFunc(slices.Clone(k.Patches), func(p types.Patch) bool { return p.Target == nil })
	}
	return Encode(narrowed)
}

// Encode writes a kustomization for the library to read. An empty list of resources stands for any empty field, since
// the library refuses a kustomization with no field at all.
func Encode(k types.Kustomization) ([]byte, error) {
	if k.Resources == nil && k.CheckEmpty() == nil {
		k.Resources = []string{}
	}
	return json.Marshal(struct {
		types.Kustomization
		Resources []string `json:"resources"`
	}{k, k.Resources})
}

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
