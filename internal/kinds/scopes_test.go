package kinds_test

import (
	"path"
	"reflect"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func namespaceOf(apiVersion, kind string) string {
	object := manifest.Object{Data: map[string]any{"apiVersion": apiVersion, "kind": kind}}
	return kinds.Scopes{}.ID(object, "apps").Namespace
}

// The client of a kind takes a namespace only if the kind has one.
func TestScopesAreThoseOfTheLinkedClient(t *testing.T) {
	compared := 0
	for group := range reflect.TypeFor[kubernetes.Interface]().Methods() {
		for client := range group.Type.Out(0).Methods() {
			if group.Name == "Discovery" || client.Name == "RESTClient" {
				continue
			}
			create, found := client.Type.Out(0).MethodByName("Create")
			if !found {
				continue
			}
			all, _, err := scheme.Scheme.ObjectKinds(reflect.New(create.Type.Out(0).Elem()).Interface().(runtime.Object))
			if err != nil {
				t.Fatal(err)
			}
			got := namespaceOf(path.Join(all[0].Group, all[0].Version), all[0].Kind)
			if want := client.Type.NumIn() == 1; (got != "") != want {
				t.Errorf("%s should have a namespace: %t", all[0], want)
			}
			compared++
		}
	}
	if compared < 100 {
		t.Errorf("only %d kinds were compared", compared)
	}
}

func TestScopesOfBuiltInSchemas(t *testing.T) {
	const apiVersion = "clustertemplate.openshift.io/v1alpha1"
	if namespaceOf(apiVersion, "ClusterTemplate") != "" || namespaceOf(apiVersion, "ClusterTemplateQuota") != "apps" {
		t.Error("a ClusterTemplate has no namespace, and a ClusterTemplateQuota has one")
	}
}
