package opensearch

import (
	"testing"

	"github.com/argocdcmp/argocd-cmp/test/kindstest"
)

func TestWhatTheControllerRefuses(t *testing.T) {
	const at = " OpenSearchCluster/logs spec."
	sound := []string{`apiVersion: opensearch.opster.io/v1, kind: OpenSearchCluster, metadata: {name: logs},
		spec: {general: {version: 2.19.1}, nodePools: [{component: main, roles: [cluster_manager], diskSize: 100Gi}]}`}
	kindstest.Rules(t, sound, kindstest.WithOwner(Owner()), [][3]string{
		{"cluster_manager", "master", ""},
		{"cluster_manager", "cluster-manager", "ignored-field" + at + "nodePools[0].roles[0]"},
		{"2.19.1", "3.1.0", ""},
		{"2.19.1", "2.19.0", "never-works" + at + "general.version"},
		{"2.19.1", "4.0.0", "never-works" + at + "general.version"},
		{"100Gi", "1Ti", ""},
		{"100Gi", "100G", "never-works" + at + "nodePools[0].diskSize"},
		{"100Gi", "null", "never-works" + at + "nodePools[0].diskSize"},
		{"100Gi", "1Gi, persistence: {emptyDir: {}}", ""},
	})
}
