// Package kubernetes holds what we know about Kubernetes' own kinds.
package kubernetes

import "github.com/argocdcmp/argocd-cmp/internal/kinds"

// Owner returns what we know about these kinds.
func Owner() kinds.Owner {
	return kinds.Owner{Owns: func(string) bool { return false }, References: references, Effects: effects}
}
