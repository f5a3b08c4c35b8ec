package kubernetes

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/test/kindstest"
)

const anySchema = "schema: {openAPIV3Schema: {type: object}}"

func TestAPIsAndScopesAreThoseOfDiscovery(t *testing.T) {
	s := start(t)
	crd := kindstest.Object(t, "apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, "+
		"metadata: {name: probes.example.com}, spec: {group: example.com, scope: Cluster, "+
		"names: {kind: Probe, plural: probes}, versions: [{name: v1, served: true, storage: true, "+anySchema+"}, "+
		"{name: v1alpha1, served: true, storage: false, "+anySchema+"}, "+
		"{name: v1beta1, served: false, storage: false, "+anySchema+"}]}")
	must(t, s.store(crd))
	scopes := kinds.ScopesOf([]manifest.Object{crd})

	var served []string
	must(t, wait.PollUntilContextTimeout(t.Context(), 100*time.Millisecond, time.Minute, true,
		func(context.Context) (bool, error) {
			served = watchable(t, s.discovery, scopes)
			return slices.Contains(served, "example.com/v1") && slices.Contains(served, "example.com/v1alpha1"), nil
		}))
	if diff := cmp.Diff(served, catalog.APIsOf(s.version, []manifest.Object{crd})); diff != "" {
		t.Errorf("Kubernetes %s (-server +cmp)\n%s", s.version, diff)
	}
}

// watchable lists the server's APIs as Argo CD does, and compares the scope of each kind on the way.
func watchable(t *testing.T, client discovery.DiscoveryInterface, scopes kinds.Scopes) []string {
	_, lists, err := client.ServerGroupsAndResources()
	if !discovery.IsGroupDiscoveryFailedError(err) {
		must(t, err)
	}
	var apis []string
	for _, list := range discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "watch"}}, lists) {
		for _, resource := range list.APIResources {
			apis = append(apis, list.GroupVersion, list.GroupVersion+"/"+resource.Kind)
			object := manifest.Object{Data: map[string]any{"apiVersion": list.GroupVersion, "kind": resource.Kind}}
			if id := scopes.ID(object, "apps"); (id.Namespace != "") != resource.Namespaced {
				t.Errorf("%s has the ID %#v, but the server says that namespaced is %t", resource.Kind, id, resource.Namespaced)
			}
		}
	}
	slices.Sort(apis)
	return slices.Compact(apis)
}
