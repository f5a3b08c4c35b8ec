package catalog_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
)

// test/kubernetes compares the whole list with that of a real server.
func TestAPIsFollowTheRelease(t *testing.T) {
	for _, test := range []struct{ release, has, lacks string }{
		{"", "v1 v1/Pod apps/v1/Deployment apiextensions.k8s.io/v1 apiregistration.k8s.io/v1/APIService",
			"v1/Binding v1/ComponentStatus authorization.k8s.io/v1 policy/v1beta1 policy/v1/Eviction resource.k8s.io/v1beta2"},
		{"1.24.0", "policy/v1beta1/PodSecurityPolicy batch/v1beta1/CronJob autoscaling/v2beta2", "extensions/v1beta1"},
		{"v1.31.2-gke.1", "flowcontrol.apiserver.k8s.io/v1beta3", "networking.k8s.io/v1beta1 resource.k8s.io/v1"},
	} {
		apis := catalog.APIsOf(test.release, nil)
		for _, api := range strings.Fields(test.has + " " + test.lacks) {
			if want := slices.Contains(strings.Fields(test.has), api); slices.Contains(apis, api) != want {
				t.Errorf("Kubernetes %q should have %s: %t", test.release, api, want)
			}
		}
	}
}
