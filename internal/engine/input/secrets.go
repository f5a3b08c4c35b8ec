package input

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Secrets opens the encrypted files of one render, and tells its Redactor of all that the render reads.
// A file is decrypted only when a stage is about to parse it, so one that nothing uses needs no key.
// Secrets is safe for concurrent use.
type Secrets struct {
	Redactor *redact.Redactor
	// Decrypt is nil if the files get stand-ins of the Variant instead.
	Decrypt func(sops.File) (sops.Plaintext, error)
	Variant sops.Variant
	// Trace has the stand-ins that were made. If IsWatched is set, the engines tell it what templates do with them.
	Trace     sops.Trace
	IsWatched bool
	// HasBoolean is set once a boolean has got a stand-in.
	HasBoolean bool

	mu sync.Mutex
	// opened holds the names of the encrypted files, and standIns the texts that stood in for their values.
	opened, standIns map[string]bool
}

// Note tells the Redactor of a file.
func (s *Secrets) Note(file File) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Redactor.AddFile(file.Name, file.Text)
}

// Reveal returns a file of values or objects as plaintext, if SOPS encrypted it. A file of custom resources stays
// encrypted, for their operator.
func (s *Secrets) Reveal(file File) (File, error) {
	return s.reveal(file, asItIs)
}

func asItIs(plain sops.Plaintext) sops.Plaintext { return plain }

// RevealAnyKind is Reveal for a file that ksops reads. That decrypts custom resources too.
func (s *Secrets) RevealAnyKind(file File) (File, error) {
	encrypted, isEncrypted := sops.Parse(workspace.Text(file.Text))
	if !isEncrypted {
		const reason = "this is not YAML with a sops block, so it cannot be decrypted"
		return file, Errorf(manifest.Position{File: file.Name}, reason)
	}
	return s.open(file, encrypted, asItIs)
}

// AsYAML is Reveal followed by File.AsYAML.
func (s *Secrets) AsYAML(file File) (File, error) {
	file, err := s.Reveal(file)
	if err != nil {
		return file, err
	}
	return file.AsYAML()
}

// RevealDataValues is Reveal for a file that may be ytt's data values. Without a key it is taken to be.
func (s *Secrets) RevealDataValues(file File) (File, error) {
	return s.reveal(file, sops.Plaintext.AsDataValues)
}

func (s *Secrets) reveal(file File, adaptStandIn func(sops.Plaintext) sops.Plaintext) (File, error) {
	encrypted, isEncrypted := sops.Parse(workspace.Text(file.Text))
	if !isEncrypted || encrypted.IsForOperator() {
		return file, nil
	}
	return s.open(file, encrypted, adaptStandIn)
}

func (s *Secrets) open(file File, encrypted sops.File, adaptStandIn func(sops.Plaintext) sops.Plaintext) (File, error) {
	var plain sops.Plaintext
	var err error
	if s.Decrypt != nil {
		plain, err = s.Decrypt(encrypted)
	} else {
		plain, err = encrypted.StandIn(s.Variant)
		plain = adaptStandIn(plain)
	}
	if err != nil {
		return file, Errorf(manifest.Position{File: file.Name}, "cannot decrypt this SOPS file: %v", err)
	}
	s.record(file.Name, plain)
	return File{Name: file.Name, Text: plain.Text}, nil
}

func (s *Secrets) record(name string, plain sops.Plaintext) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.opened == nil {
		s.opened, s.standIns = map[string]bool{}, map[string]bool{}
	}
	if !s.opened[name] {
		s.Trace.Add(name, plain)
	}
	s.opened[name], s.HasBoolean = true, s.HasBoolean || plain.HasBoolean
	for _, value := range plain.Values {
		if s.Decrypt == nil {
			s.standIns[value] = true
		}
		// A number that stands in is no secret, and may be one of a message's own by chance.
		if s.Decrypt != nil || sops.IsStandIn(value) {
			s.Redactor.AddDecrypted(value)
		}
	}
}

// Opened lists the encrypted files that were decrypted or stood in for.
func (s *Secrets) Opened() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.opened))
}

// IsStandIn tells whether a value is made up, so that only its type may be judged.
func (s *Secrets) IsStandIn(value any) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return sops.IsStandIn(value) || len(s.standIns) > 0 && s.standIns[fmt.Sprint(value)]
}
