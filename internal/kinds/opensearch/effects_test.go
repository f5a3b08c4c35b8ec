package opensearch_test

import (
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/opensearch"
	"github.com/argocdcmp/argocd-cmp/test/kindstest"
)

func TestDeletingAClusterDeletesData(t *testing.T) {
	const rest = "/v1, kind: OpenSearchCluster, metadata: {name: logs}"
	old, current := kindstest.Set(t, "apiVersion: opensearch.opster.io"+rest), kindstest.Set(t, "apiVersion: opensearch.org"+rest)
	effects := opensearch.Owner().Effects
	if got := kindstest.Describe(effects(current, nil)); !strings.HasPrefix(got, "delete-data: deletes the OpenSearch cluster logs") {
		t.Errorf("a deleted cluster gave %q", got)
	}
	if got := kindstest.Describe(effects(old, current)); !strings.Contains(got, "unless the operator has moved") {
		t.Errorf("another API group gave %q", got)
	}
	if got := effects(current, current); got != nil {
		t.Errorf("no change gave %v", got)
	}
}
