// Package opensearch holds what we know about the OpenSearch operator's OpenSearchCluster.
package opensearch

import "github.com/argocdcmp/argocd-cmp/internal/kinds"

const (
	group       = "opensearch.org"
	oldGroup    = "opensearch.opster.io"
	clusterKind = "OpenSearchCluster"
)

// Owner returns what we know about this kind.
func Owner() kinds.Owner {
	return kinds.Owner{
		Owns:       func(name string) bool { return name == group || name == oldGroup },
		Create:     create,
		Update:     update,
		References: references,
		Effects:    effects,
		Declared:   declared(),
	}
}
