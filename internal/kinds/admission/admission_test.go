package admission

import (
	"reflect"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// edit is an update to test. before and after are the insides of YAML flow mappings, and want is the
// refused paths, separated by spaces.
type edit struct{ before, after, want string }

// build merges the insides of YAML flow mappings into one object, later over earlier.
func build(t testing.TB, layers ...string) map[string]any {
	t.Helper()
	merged := []byte("{}")
	for _, layer := range layers {
		patch, err := yaml.YAMLToJSON([]byte("{" + layer + "}"))
		if err == nil {
			merged, err = jsonpatch.MergePatch(merged, patch)
		}
		if err != nil {
			t.Fatalf("%s: %v", layer, err)
		}
	}
	var data map[string]any
	if err := json.Unmarshal(merged, &data); err != nil {
		t.Fatal(err)
	}
	return data
}

func refOf(data map[string]any) manifest.Ref {
	return manifest.Object{Data: data}.Ref()
}

func paths(violations []Violation, prefix string) string {
	var all []string
	for _, violation := range violations {
		all = append(all, strings.TrimPrefix(violation.Path.String(), prefix))
	}
	return strings.Join(all, " ")
}

// update calls Update, and checks what must hold for every call.
func update(t *testing.T, before, after map[string]any) []Violation {
	t.Helper()
	beforeCopy, afterCopy := runtime.DeepCopyJSON(before), runtime.DeepCopyJSON(after)
	found := Update(refOf(after), before, after)
	if !reflect.DeepEqual(before, beforeCopy) || !reflect.DeepEqual(after, afterCopy) {
		t.Error("Update changed its arguments")
	}
	for _, violation := range found {
		if violation.Code != "immutable-field" || violation.Message == "" || violation.Hint == "" {
			t.Errorf("incomplete violation: %+v", violation)
		}
	}
	return found
}

func TestRecreatedObjectsAreExempt(t *testing.T) {
	const job = "apiVersion: batch/v1, kind: Job"
	for annotation, exempt := range map[string]bool{
		`argocd.argoproj.io/hook: PreSync`:                                        true,
		`helm.sh/hook: "pre-install,pre-upgrade"`:                                 true,
		`argocd.argoproj.io/sync-options: "Force=true,Replace=true"`:              true,
		`argocd.argoproj.io/sync-options: "Replace=true, Prune=false,Force=true"`: true,
		`argocd.argoproj.io/sync-options: "Replace=true"`:                         false,
		`argocd.argoproj.io/sync-options: "Force=false,Replace=true"`:             false,
		`helm.sh/hook: crd-install`:                                               false,
	} {
		annotated := "metadata: {annotations: {" + annotation + "}}"
		if found := update(t, build(t, job), build(t, job, annotated, "spec: {completions: 2}")); (len(found) == 0) != exempt {
			t.Errorf("%s: got %v, want exempt = %v", annotation, found, exempt)
		}
		if found := update(t, build(t, job, annotated), build(t, job, "spec: {completions: 2}")); len(found) == 0 {
			t.Errorf("%s: exempt, though only the old object has the annotation", annotation)
		}
	}
}

func TestWording(t *testing.T) {
	const (
		cluster = "apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: OpenStackCluster"
		claim   = "apiVersion: v1, kind: PersistentVolumeClaim"
		secret  = "apiVersion: v1, kind: Secret, immutable: true"
	)
	for _, test := range []struct{ base, before, after, want string }{
		{cluster, "spec: {networkMTU: 1400}", "spec: {networkMTU: 1500}",
			"spec.networkMTU: cannot change once the object exists; undo the change, or make it in a new cluster"},
		{cluster, "spec: {}", "spec: {tags: [a]}",
			"spec.tags: cannot be added once the object exists; undo the change, or make it in a new cluster"},
		{cluster, "spec: {tags: []}", "spec: {}",
			"spec.tags: cannot be removed once the object exists: the cluster tells an empty, false or zero value from an absent one; undo the change, or make it in a new cluster"},
		{cluster, "spec: {bastion: {enabled: true}}", "spec: {}",
			"spec.bastion: cannot be removed while it is enabled; set enabled: false and sync, then remove it"},
		{cluster, "apiVersion: infrastructure.cluster.x-k8s.io/v1alpha7, spec: {nodeCidr: a}", "spec: {managedSubnets: [{cidr: b}]}",
			"spec.managedSubnets[0].cidr: cannot change once the object exists, and differs from spec.nodeCidr in v1alpha7; undo the change, or make it in a new cluster"},
		{claim, "spec: {resources: {requests: {storage: 2Gi}}}", "spec: {resources: {requests: {storage: 1Gi}}}",
			"spec.resources.requests.storage: cannot shrink from 2Gi to 1Gi; undo the change, or add another under a new name and copy the data over"},
		{secret, "stringData: {password: one}", "stringData: {password: two}",
			"stringData.password: cannot change once the object exists; give the changed object a new name, and point its users at that name"},
	} {
		var got []string
		for _, v := range update(t, build(t, test.base, test.before), build(t, test.base, test.after)) {
			got = append(got, v.Path.String()+": "+v.Message+"; "+v.Hint)
		}
		if strings.Join(got, "\n") != test.want {
			t.Errorf("got  %q\nwant %q", got, test.want)
		}
	}
}

// TestAnyShape puts a value of each type at each place in every test object.
func TestAnyShape(t *testing.T) {
	var objects []map[string]any
	for _, kind := range kubernetesKinds() {
		for _, e := range kind.edits {
			objects = append(objects, build(t, kind.base, e.after))
		}
	}
	for _, group := range providerEdits() {
		for _, e := range group.edits {
			objects = append(objects, providerObject(t, group.kind, group.versions[0], e.after))
		}
	}
	var vary func(value any, set func(any), check func())
	vary = func(value any, set func(any), check func()) {
		for _, odd := range []any{nil, "x", 1.5, []any{nil, []any{}}, map[string]any{"x": nil}} {
			set(odd)
			check()
		}
		set(value)
		switch value := value.(type) {
		case map[string]any:
			for key := range value {
				vary(value[key], func(v any) { value[key] = v }, check)
			}
		case []any:
			for i := range value {
				vary(value[i], func(v any) { value[i] = v }, check)
			}
		}
	}
	for _, sound := range objects {
		ref, odd := refOf(sound), runtime.DeepCopyJSON(sound)
		Update(ref, nil, sound)
		Update(ref, sound, nil)
		vary(odd, func(any) {}, func() {
			Create(ref, odd)
			Update(ref, sound, odd)
			Update(ref, odd, sound)
			if found := Update(ref, odd, odd); len(found) > 0 {
				t.Fatalf("%v differs from itself: %v", odd, found)
			}
		})
	}
}
