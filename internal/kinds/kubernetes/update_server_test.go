package kubernetes

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/test/kindstest"
	"github.com/argocdcmp/argocd-cmp/test/kubetest"
)

// TestUpdatesAgainstServer makes each edit the way Argo CD does by default, as a client-side apply.
func TestUpdatesAgainstServer(t *testing.T) {
	config := kubetest.Start(t)
	client, err := rest.HTTPClientFor(config)
	must(t, err)
	send := func(method, path, contentType string, body []byte, accepted ...int) (int, []byte) {
		t.Helper()
		request, err := http.NewRequestWithContext(t.Context(), method, config.Host+path+"?fieldValidation=Strict", bytes.NewReader(body))
		must(t, err)
		request.Header.Set("Content-Type", "application/"+contentType)
		response, err := client.Do(request)
		must(t, err)
		defer response.Body.Close()
		answer, err := io.ReadAll(response.Body)
		must(t, err)
		if !slices.Contains(accepted, response.StatusCode) {
			t.Fatalf("%s %s %s: %s", method, path, body, answer)
		}
		return response.StatusCode, answer
	}
	encode := func(object manifest.Object) []byte {
		encoded, err := json.Marshal(object.Data)
		must(t, err)
		return encoded
	}
	send(http.MethodPost, "/apis/storage.k8s.io/v1/storageclasses", "json",
		encode(kindstest.Object(t, "metadata: {name: growing}, provisioner: a, allowVolumeExpansion: true")), http.StatusCreated)

	for k, kind := range kubernetesKinds() {
		for i, e := range kind.edits {
			name := fmt.Sprintf("case-%d-%d", k, i)
			before := kindstest.Object(t, kind.base, e.before, "metadata: {name: "+name+"}")
			after := kindstest.Object(t, kind.base, e.after, "metadata: {name: "+name+"}")
			ref := after.Ref()
			collection := collectionPath(ref.APIVersion, kind.resource)
			path := collection + "/" + name

			_, live := send(http.MethodPost, collection, "json", encode(before), http.StatusCreated)
			if ref.Kind == "PersistentVolumeClaim" {
				send(http.MethodPatch, path+"/status", "merge-patch+json", encode(kindstest.Object(t, "status: {phase: Bound, capacity: {storage: 2Gi}}")), http.StatusOK)
			}
			typed, err := scheme.Scheme.New(schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind))
			must(t, err)
			meta, err := strategicpatch.NewPatchMetaFromStruct(typed)
			must(t, err)
			patch, err := strategicpatch.CreateThreeWayMergePatch(encode(before), encode(after), live, meta, true)
			must(t, err)
			status, answer := send(http.MethodPatch, path, "strategic-merge-patch+json", patch, http.StatusOK, http.StatusUnprocessableEntity)

			if found := update(before, after, tested()); (len(found) == 0) != (status == http.StatusOK) {
				t.Errorf("%s, from {%s} to {%s}: found %q, but the server answered %d %.400s", ref.Kind, e.before, e.after, kindstest.Paths(found, ""), status, answer)
			}
			// A refusal must be of the change, not of the new object.
			if status != http.StatusOK {
				send(http.MethodPost, collection, "json", encode(kindstest.Object(t, kind.base, e.after, "metadata: {name: "+name+"-anew}")), http.StatusCreated)
			}
		}
	}
}

func collectionPath(apiVersion, resource string) string {
	root := "/apis/"
	if apiVersion == "v1" {
		root = "/api/"
	}
	switch resource {
	case "persistentvolumes", "storageclasses", "csidrivers", "priorityclasses", "ingressclasses", "runtimeclasses":
		return root + apiVersion + "/" + resource
	}
	return root + apiVersion + "/namespaces/default/" + resource
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
