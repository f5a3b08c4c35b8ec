package helm

import (
	"bytes"
	"slices"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// LikelyKinds returns the kinds that the templates spell out on the line after an apiVersion. It is a guess: a
// template may be switched off, or may compute its kind.
func (c *Chart) LikelyKinds() []manifest.Ref {
	var kinds []manifest.Ref
	eachChart(c.root, func(of *chart.Chart) {
		for _, template := range of.Templates {
			for _, kind := range spelledKinds(template.Data) {
				if !slices.Contains(kinds, kind) {
					kinds = append(kinds, kind)
				}
			}
		}
	})
	return kinds
}

func spelledKinds(template []byte) (kinds []manifest.Ref) {
	var previous []byte
	for line := range bytes.Lines(template) {
		line = bytes.TrimRight(line, "\r\n ")
		apiVersion, followsVersion := bytes.CutPrefix(previous, []byte("apiVersion: "))
		if kind, isKind := bytes.CutPrefix(line, []byte("kind: ")); isKind && followsVersion {
			kinds = append(kinds, manifest.Ref{APIVersion: string(apiVersion), Kind: string(kind)})
		}
		previous = line
	}
	return kinds
}
