package input

import (
	"bytes"

	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// IsUTF16 tells whether a file starts as Windows starts that encoding, such as after PowerShell's >.
func IsUTF16(saved []byte) bool { return bytes.HasPrefix(saved, []byte("\xff\xfe")) }

// RefuseUTF16 is the error for a file that the plugin could read, and that Argo CD's own Helm cannot.
func RefuseUTF16(name string) error {
	return Errorf(manifest.Position{File: name}, "is UTF-16, which Argo CD's Helm cannot read; save it as UTF-8")
}

// CheckSaved refuses a file in which Argo CD's own Helm and kustomize would miss a ---, since they look for its bytes.
func CheckSaved(name string, saved []byte) error {
	text, separator := workspace.Text(saved), []byte("\n---")
	if bytes.Count(text, separator) <= bytes.Count(saved, separator) {
		return nil
	}
	if docs, err := manifest.Decode(name, text); err == nil && len(docs) < 2 {
		return nil
	}
	return Errorf(manifest.Position{File: name},
		"Argo CD would read only the first document; save the file as UTF-8, with LF or CRLF line ends")
}
