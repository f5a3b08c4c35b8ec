package kubernetes

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/test/kindstest"
	"github.com/argocdcmp/argocd-cmp/test/kubetest"
)

// server is a real API server. Its methods return nil if it takes a request.
type server struct {
	*testing.T
	client    dynamic.Interface
	discovery discovery.DiscoveryInterface
	version   string
	resources map[schema.GroupVersionKind]metav1.APIResource
}

func start(t *testing.T) server {
	config := kubetest.Start(t)
	config.WarningHandler = rest.NoWarnings{}
	found := discovery.NewDiscoveryClientForConfigOrDie(config)
	info, err := found.ServerVersion()
	must(t, err)
	_, lists, err := found.ServerGroupsAndResources()
	must(t, err)
	s := server{t, dynamic.NewForConfigOrDie(config), found, info.GitVersion, map[schema.GroupVersionKind]metav1.APIResource{}}
	for _, list := range lists {
		for _, resource := range list.APIResources {
			kind := schema.FromAPIVersionAndKind(list.GroupVersion, resource.Kind)
			// A subresource comes after its resource.
			if _, known := s.resources[kind]; !known {
				s.resources[kind] = resource
			}
		}
	}
	must(t, s.store(kindstest.Object(t,
		"apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: growing}, provisioner: a, allowVolumeExpansion: true")))
	return s
}

func kindOf(object manifest.Object) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(object.Text("apiVersion"), object.Text("kind"))
}

func (s server) collection(object manifest.Object) dynamic.ResourceInterface {
	kind := kindOf(object)
	resource := s.client.Resource(kind.GroupVersion().WithResource(s.resources[kind].Name))
	if s.resources[kind].Namespaced {
		return resource.Namespace(object.Ref().Namespace)
	}
	return resource
}

// tryCreate asks for a dry run.
func (s server) tryCreate(object manifest.Object) error {
	options := metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}
	_, err := s.collection(object).Create(s.Context(), &unstructured.Unstructured{Object: object.Data}, options)
	return err
}

// store creates an object, and does what a cluster's controllers would do to it.
func (s server) store(object manifest.Object) error {
	collection, name := s.collection(object), object.Ref().Name
	if _, err := collection.Create(s.Context(), &unstructured.Unstructured{Object: object.Data}, metav1.CreateOptions{}); err != nil {
		return err
	}
	switch object.Text("kind") {
	case "PersistentVolumeClaim":
		size := s.encode(tree.Get(object.Data, "spec", "resources", "requests"))
		patch := fmt.Appendf(nil, `{"status": {"phase": "Bound", "capacity": %s}}`, size)
		_, err := collection.Patch(s.Context(), name, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
		return err
	case "CustomResourceDefinition":
		return wait.PollUntilContextTimeout(s.Context(), 50*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
			live, err := collection.Get(ctx, name, metav1.GetOptions{})
			return err == nil && strings.Contains(string(s.encode(live.Object["status"])), "InitialNamesAccepted"), err
		})
	}
	return nil
}

// tryUpdate asks for a dry run of the patch that kubectl apply would send.
func (s server) tryUpdate(before, after manifest.Object) error {
	collection, name := s.collection(before), before.Ref().Name
	live, err := collection.Get(s.Context(), name, metav1.GetOptions{})
	must(s.T, err)
	old, next, current := s.encode(before.Data), s.encode(after.Data), s.encode(live.Object)
	kind, patch := types.MergePatchType, []byte(nil)
	if typed, unknown := scheme.Scheme.New(kindOf(before)); unknown != nil {
		patch, err = jsonmergepatch.CreateThreeWayJSONMergePatch(old, next, current)
	} else {
		keys, _ := strategicpatch.NewPatchMetaFromStruct(typed) // it fails only for what is no struct
		kind = types.StrategicMergePatchType
		patch, err = strategicpatch.CreateThreeWayMergePatch(old, next, current, keys, true)
	}
	if err != nil {
		return err
	}
	_, err = collection.Patch(s.Context(), name, kind, patch, metav1.PatchOptions{DryRun: []string{metav1.DryRunAll}})
	return err
}

// tryServerSide asks for a dry run of server-side apply.
func (s server) tryServerSide(object manifest.Object) error {
	options := metav1.ApplyOptions{FieldManager: "test", Force: true, DryRun: []string{metav1.DryRunAll}}
	_, err := s.collection(object).Apply(s.Context(), object.Ref().Name, &unstructured.Unstructured{Object: object.Data}, options)
	return err
}

func (s server) encode(value any) []byte {
	text, err := json.Marshal(value)
	must(s.T, err)
	return text
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
