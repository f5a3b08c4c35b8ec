package input

import (
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// RevealAnyKind is Reveal for a file that ksops reads. That decrypts custom resources too.
func (s *Secrets) RevealAnyKind(file File) (File, error) {
	encrypted, isEncrypted := sops.Parse(workspace.Text(file.Text))
	at := manifest.Position{File: file.Name}
	if !isEncrypted {
		return file, Errorf(at, "this is not YAML with a sops block, so it cannot be decrypted")
	}
	decrypt := s.Decrypt
	if decrypt == nil {
		decrypt = func(f sops.File) (sops.Plaintext, error) { return f.StandIn(s.Variant) }
	}
	plain, err := decrypt(encrypted)
	if err != nil {
		return file, Errorf(at, "cannot decrypt this SOPS file: %v", err)
	}
	s.record(file.Name, plain)
	return File{Name: file.Name, Text: plain.Text}, nil
}
