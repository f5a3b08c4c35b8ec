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
			var apiVersion []byte
			for line := range bytes.Lines(template.Data) {
				key, value, _ := bytes.Cut(bytes.TrimRight(line, "\r\n "), []byte(": "))
				if string(key) == "kind" && apiVersion != nil {
					if kind := (manifest.Ref{APIVersion: string(apiVersion), Kind: string(value)}); !slices.Contains(kinds, kind) {
						kinds = append(kinds, kind)
					}
				}
				if apiVersion = nil; string(key) == "apiVersion" {
					apiVersion = value
				}
			}
		}
	})
	return kinds
}
