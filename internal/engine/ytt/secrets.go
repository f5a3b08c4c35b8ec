package ytt

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
)

// reveal replaces the content of a member that has been read by its plaintext, if SOPS encrypted it.
func (m *member) reveal() error {
	file, err := m.disk.Secrets.Reveal(input.File{Name: m.display(), Text: m.raw})
	m.raw = file.Text
	return err
}

// revealTemplates decrypts the members that ytt is to evaluate. SOPS encrypts comments too, so in a unit that has
// markup, a file of data values may look like a plain one.
func revealTemplates(members []*member) error {
	if !slices.ContainsFunc(members, (*member).hasMarkup) {
		return nil
	}
	for _, m := range members {
		if m.role != plain && (m.role != template || !m.isYAML) {
			continue
		}
		encrypted, isEncrypted := sops.Parse(m.text())
		if !isEncrypted || m.role == plain && !encrypted.MayBeDataValues() {
			continue
		}
		reveal := m.disk.Secrets.Reveal
		if m.role == plain {
			reveal = m.disk.Secrets.RevealDataValues
		}
		file, err := reveal(input.File{Name: m.display(), Text: m.raw})
		if err != nil {
			return err
		}
		if m.role == plain && !bytes.HasPrefix(file.Text, []byte("#@")) {
			continue
		}
		m.raw = file.Text
		if err := m.classify(); err != nil {
			return err
		}
	}
	return nil
}

// revealForOverlays decrypts the plain members, so that an overlay finds them as they will be deployed. One that
// cannot be decrypted may be another site's. It is left out of the run, and fails only if a later stage asks for it.
// The error is that of the first such file.
func revealForOverlays(members []*member) (first error) {
	for _, m := range members {
		if m.role != plain {
			continue
		}
		file, err := m.disk.Secrets.Reveal(input.File{Name: m.display(), Text: m.raw})
		if err != nil {
			m.role, first = data, cmp.Or(first, err)
		} else if !bytes.Equal(file.Text, m.raw) {
			m.raw, m.encrypted = file.Text, m.raw
		}
	}
	return first
}
