package clusterapi

import (
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/test/kindstest"
)

// test/clusterapi compares the limits with the CRDs themselves. This is what runs without them.
func TestLimits(t *testing.T) {
	const config = "kind: KubeadmConfig, metadata: {name: a}, apiVersion: bootstrap.cluster.x-k8s.io/"
	for _, test := range []struct {
		version, spec, want string
		refusal             finding.Refusal
	}{
		{v1beta2, "files: [{path: /a, owner: root}]", "", 0},
		{v1beta2, "users: [{shell: sh}]", "users[0].name", finding.AsNew},
		{v1beta2, "format: Ignition", "format", finding.AsNew},
		{v1beta2, "initConfiguration: {localAPIEndpoint: {bindPort: 0}}",
			"initConfiguration.localAPIEndpoint.bindPort", finding.AsNew},
		{v1beta2, `files: [{path: /a, owner: ""}]`, "files[0].owner", finding.AsNew},
		{v1beta1, `files: [{path: /a, owner: ""}]`, "files[0].owner", finding.Never},
	} {
		found := create(kindstest.Object(t, config+test.version, "spec: {"+test.spec+"}"), kinds.Server{})
		if got := kindstest.Paths(found, "spec."); got != test.want || got != "" && found[0].Refusal != test.refusal {
			t.Errorf("%s %s: got %v, want %q", test.version, test.spec, found, test.want)
		}
	}
}
