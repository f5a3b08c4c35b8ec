package opensearch

import (
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/test/kindstest"
)

const sample = `apiVersion: opensearch.org/v1, kind: OpenSearchCluster,
	spec: {general: {version: 2.19.1}, nodePools: [{component: main, persistence: {pvc: {storageClass: fast}}}]}`

func TestCreate(t *testing.T) {
	const pools = "nodePools[1].component nodePools[2].component"
	for edit, want := range map[string]string{
		"": "",
		`nodePools: [{component: a}, {component: ""}, {component: a}]`:                   pools,
		"security: {tls: {transport: {enabled: true}}}":                                  "security.tls.transport",
		"security: {tls: {http: {generate: true}, transport: {secret: {name: a}}}}":      "",
		"security: {tls: {http: {secret: {name: a}}}}":                                   "security.tls.http",
		"security: {tls: {http: {secret: {name: a}}}, config: {adminSecret: {name: a}}}": "",
		"security: {tls: {http: {enabled: false}}}":                                      "",
		"security: {tls: {transport: {secret: {name: a}}}}, general: {version: 1.3.0}":   "security.tls.transport",
	} {
		found := create(kindstest.Object(t, sample, "spec: {"+edit+"}"), kinds.Server{})
		if got := kindstest.Paths(found, "spec."); got != want {
			t.Errorf("%s: got %q, want %q", edit, got, want)
		}
	}
}

func TestUpdate(t *testing.T) {
	const class = ".persistence.pvc.storageClass"
	const slow = "persistence: {pvc: {storageClass: slow}}"
	for edit, want := range map[string]string{
		"spec: {nodePools: [{component: new, " + slow + "}]}":                         "",
		"spec: {nodePools: [{component: new}, {component: main, " + slow + "}]}":      "spec.nodePools[1]" + class,
		"spec: {nodePools: [{component: main}]}":                                      "spec.nodePools[0]" + class,
		"spec: {nodePools: [{component: main}]}, apiVersion: opensearch.opster.io/v1": "",
	} {
		found := update(kindstest.Object(t, sample), kindstest.Object(t, sample, edit), kinds.Server{})
		if got := kindstest.Paths(found, ""); got != want {
			t.Errorf("%s: got %q, want %q", edit, got, want)
		}
	}
}
