package helm

import (
	"fmt"

	"helm.sh/helm/v3/pkg/strvals"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// AddText sets one value to a file's text, as --set-file does.
func (v *Values) AddText(key string, file input.File) error {
	if v.merged == nil {
		v.merged = map[string]any{}
	}
	read := func([]rune) (any, error) { return string(file.Text), nil }
	line, alone := key+"=file", map[string]any{}
	if strvals.ParseIntoFile(line, alone, read) != nil || strvals.ParseIntoFile(line, v.merged, read) != nil {
		return fmt.Errorf("cannot set %s; check its dots and brackets, and that each parent is a map or list", key)
	}
	v.layers = append(v.layers, manifest.Document{Value: alone, Origin: manifest.Position{File: file.Name}})
	return nil
}
