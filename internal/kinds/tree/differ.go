package tree

import "github.com/argocdcmp/argocd-cmp/pkg/manifest"

// Differences is [manifest.Differences], which new code calls.
func Differences(at manifest.Path, from, to any) []manifest.Difference {
	return manifest.Differences(at, from, to)
}
