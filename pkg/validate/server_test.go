package validate_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	kinds "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
	"github.com/argocdcmp/argocd-cmp/test/kubetest"
)

// cluster is a real API server.
type cluster struct {
	client dynamic.Interface
	// resources holds the installed custom resources, by group and kind.
	resources map[string]resource
}

type resource struct {
	plural     string
	namespaced bool
}

func (c cluster) of(object manifest.Object) dynamic.ResourceInterface {
	ref := object.Ref()
	gvr, _ := meta.UnsafeGuessKindToResource(kinds.FromAPIVersionAndKind(ref.APIVersion, ref.Kind))
	r, custom := c.resources[ref.Group()+"/"+ref.Kind]
	if custom {
		gvr.Resource = r.plural
	}
	if custom && !r.namespaced || slices.Contains([]string{"CustomResourceDefinition", "Namespace", "ClusterRole"}, ref.Kind) {
		return c.client.Resource(gvr)
	}
	return c.client.Resource(gvr).Namespace("default")
}

func (c cluster) create(object manifest.Object, dryRun ...string) (*unstructured.Unstructured, error) {
	sent := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(object.Data)}
	unstructured.RemoveNestedField(sent.Object, "metadata", "namespace")
	return c.of(object).Create(context.Background(), sent, metav1.CreateOptions{DryRun: dryRun, FieldValidation: "Strict"})
}

func (c cluster) install(t *testing.T, crd manifest.Object) {
	t.Helper()
	if _, err := c.create(crd); err != nil {
		t.Fatal(err)
	}
	group := crd.Text("spec", "group")
	r := resource{crd.Text("spec", "names", "plural"), crd.Text("spec", "scope") == "Namespaced"}
	c.resources[group+"/"+crd.Text("spec", "names", "kind")] = r
	version, _ := manifest.Keys("spec", "versions").Index(0).Key("name").Get(crd.Data)
	served := c.client.Resource(kinds.GroupVersionResource{Group: group, Version: version.(string), Resource: r.plural})
	err := wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		_, err := served.List(ctx, metav1.ListOptions{})
		return err == nil, nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// refused fails the test on an error that is no verdict.
func refused(t *testing.T, err error) bool {
	t.Helper()
	if err != nil && !apierrors.IsInvalid(err) && !apierrors.IsBadRequest(err) {
		t.Fatal(err)
	}
	return err != nil
}

func TestAgainstAPIServer(t *testing.T) {
	config := kubetest.Start(t)
	config.WarningHandler = rest.NoWarnings{}
	c := cluster{dynamic.NewForConfigOrDie(config), map[string]resource{}}
	text, err := open(t, "testdata").ReadText("gadget.yaml")
	if err != nil {
		t.Fatal(err)
	}
	c.install(t, parse(t, "gadget.yaml", string(text))[0])
	opts := validate.Options{Files: open(t, "testdata"), Schemas: []string{"gadget.yaml"}}
	t.Run("create", func(t *testing.T) { compareCreates(t, c, opts) })
	t.Run("update", func(t *testing.T) { compareUpdates(t, c, opts) })
	t.Run("ratcheting", func(t *testing.T) { compareRatcheting(t, c, string(text)) })
	t.Run("names", func(t *testing.T) { compareNames(t, c) })
	t.Run("samples", func(t *testing.T) { compareSamples(t, c) })
}

// gadgetFields gives, for each field of a Gadget's spec, values that pass on create and values that may not.
func gadgetFields() map[string][2][]string {
	return map[string][2][]string{
		"region":   {{"north", "south", "null"}, {"7", `""`}},
		"tier":     {{"basic", "gold", "null"}, {"tin"}},
		"size":     {{"1", "5", "9"}, {"-1", "3000000000", "1.5", `"2"`}},
		"owner":    {{"team-a", "team-b"}, {"legacy"}},
		"range":    {{"{min: 1, max: 2}", "{min: 2}", "{}"}, {"{min: 3, max: 2}", "{min: 11}", "{min: 1, mx: 2}"}},
		"disks":    {{"[{name: a, gib: 1}]", "[{name: b, gib: 1}, {name: a, gib: 2}]", "[{name: a}]"}, {"[{name: a}, {name: a}]", "[null]", "[{gib: 1}]"}},
		"zones":    {{"[a, b]", "[b, a]", "[a]"}, {"[a, a]"}},
		"quota":    {{"{a.b: 1}", "{a.b: 2, c: 1}", "{c: null}"}, {"{a.b: 101}"}},
		"port":     {{"80", "http"}, {"true", "0"}},
		"seal":     {{"one", "two"}, {"broken"}},
		"extra":    {{"{any: {thing: null}}"}, {"text"}},
		"template": {{"{apiVersion: v1, kind: Pod, metadata: {name: a}}"}, {"{kind: Pod}", "{apiVersion: v1, kind: Pod, metadata: {nme: a}}", "{apiVersion: v1, kind: Pod, metadata: {labels: {a: 1}}}"}},
		"source":   {{"{url: a}", "{path: a}"}, {"{url: a, path: a}", "{}"}},
	}
}

// gadget draws a spec, starting from base. Each field changes with the given chance, and is then risky with the other.
func gadget(random *rand.Rand, base map[string]string, change, risk float64) map[string]string {
	spec, fields := map[string]string{}, gadgetFields()
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		values := append([]string{""}, fields[name][0]...)
		if random.Float64() < risk {
			values = fields[name][1]
		}
		if spec[name] = base[name]; random.Float64() < change {
			spec[name] = values[random.IntN(len(values))]
		}
	}
	return spec
}

func gadgetObject(t *testing.T, name string, spec map[string]string) []manifest.Object {
	text := "apiVersion: example.com/v1\nkind: Gadget\nmetadata: {name: " + name + "}\nspec:\n  replicas: 1\n"
	for field, value := range spec {
		if value != "" {
			text += "  " + field + ": " + value + "\n"
		}
	}
	return parse(t, name, text)
}

func compareCreates(t *testing.T, c cluster, opts validate.Options) {
	random, outcomes := rand.New(rand.NewPCG(1, 2)), map[bool]int{}
	for range 400 {
		objects := gadgetObject(t, "g", gadget(random, nil, 0.6, 0.08))
		_, err := c.create(objects[0], metav1.DryRunAll)
		result := judge(t, objects, opts)
		if outcomes[result.Failed]++; result.Failed != refused(t, err) {
			t.Errorf("%v\nthe server: %v\nwe: %s", objects[0].Data["spec"], err, lines(result.Findings))
		}
	}
	if outcomes[true] < 50 || outcomes[false] < 50 {
		t.Errorf("the cases are lopsided: %v", outcomes)
	}
}

func compareUpdates(t *testing.T, c cluster, opts validate.Options) {
	random, outcomes := rand.New(rand.NewPCG(3, 4)), map[bool]int{}
	for i := range 40 {
		name, spec := fmt.Sprint("g", i), gadget(random, nil, 0.8, 0)
		before := gadgetObject(t, name, spec)
		stored, err := c.create(before[0])
		if err != nil {
			t.Fatal(err)
		}
		for range 10 {
			after := gadgetObject(t, name, gadget(random, spec, 0.2, 0.05))
			sent := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(after[0].Data)}
			sent.SetResourceVersion(stored.GetResourceVersion())
			_, err := c.of(after[0]).Update(t.Context(), sent, metav1.UpdateOptions{DryRun: []string{metav1.DryRunAll}, FieldValidation: "Strict"})
			result, ourErr := updates(before, after, opts)
			if ourErr != nil {
				t.Fatal(ourErr)
			}
			invalid := judge(t, after, opts).Failed
			outcomes[result.Failed]++
			// Every transition rule of a Gadget has a message that starts with "change:".
			if refused(t, err) != (invalid || result.Failed) || !invalid && strings.Count(fmt.Sprint(err), "change:") != len(result.Findings) {
				t.Errorf("%v\nto %v\nthe server: %v\nwe: %s", before[0].Data["spec"], after[0].Data["spec"], err, lines(result.Findings))
			}
		}
	}
	if outcomes[true] < 50 || outcomes[false] < 50 {
		t.Errorf("the cases are lopsided: %v", outcomes)
	}
}

// compareRatcheting updates an object that was stored before its CRD grew stricter.
func compareRatcheting(t *testing.T, c cluster, definition string) {
	definition = strings.ReplaceAll(definition, "example.com", "ratchet.example.com")
	strict, lax := parse(t, "crd", definition)[0], parse(t, "crd", strings.Replace(definition, "[basic, gold]", "[basic, gold, tin, lead]", 1))[0]
	object := func(spec string) manifest.Object {
		return parse(t, "gadget", "{apiVersion: ratchet.example.com/v1, kind: Gadget, metadata: {name: g}, spec: {"+spec+"}}")[0]
	}
	c.install(t, lax)
	before := object("tier: tin, region: north")
	stored, err := c.create(before)
	if err != nil {
		t.Fatal(err)
	}
	patch, _ := json.Marshal(strict.Data)
	if _, err := c.of(strict).Patch(t.Context(), strict.Ref().Name, types.MergePatchType, patch, metav1.PatchOptions{}); err != nil {
		t.Fatal(err)
	}
	err = wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		_, err := c.create(before, metav1.DryRunAll)
		return apierrors.IsInvalid(err), nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for spec, want := range map[string]int{"tier: tin, region: north, size: 1": 0, "tier: tin, region: south": 1, "tier: lead, region: south": 0} {
		sent := &unstructured.Unstructured{Object: object(spec).Data}
		sent.SetResourceVersion(stored.GetResourceVersion())
		_, refusal := c.of(before).Update(t.Context(), sent, metav1.UpdateOptions{DryRun: []string{metav1.DryRunAll}})
		equal(t, want, strings.Count(fmt.Sprint(refusal), "change:"))
		result, err := updates([]manifest.Object{strict, before}, []manifest.Object{strict, object(spec)}, validate.Options{})
		if err != nil {
			t.Fatal(err)
		}
		equal(t, want, len(result.Findings))
	}
}

func compareNames(t *testing.T, c cluster) {
	pod := "{metadata: {labels: {a: b}}, spec: {restartPolicy: %s, containers: [{name: a, image: a}]}}"
	for _, rest := range []string{
		"apiVersion: v1, kind: ConfigMap",
		"apiVersion: v1, kind: Namespace",
		"apiVersion: v1, kind: Service, spec: {ports: [{port: 80}]}",
		"apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}",
		"apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole",
		"apiVersion: policy/v1, kind: PodDisruptionBudget",
		"apiVersion: apps/v1, kind: StatefulSet, spec: {selector: {matchLabels: {a: b}}, template: " + fmt.Sprintf(pod, "Always") + "}",
		"apiVersion: batch/v1, kind: CronJob, spec: {schedule: '@daily', jobTemplate: {spec: {template: " + fmt.Sprintf(pod, "Never") + "}}}",
		"apiVersion: example.com/v1, kind: Gadget, spec: {}",
	} {
		for _, metadata := range []string{
			"name: ok", "name: a.b", "name: Bad_Name", "name: 'system:a'", "name: a/b", "name: a-", "name: " + strings.Repeat("a", 53),
			"name: " + strings.Repeat("a", 64), "generateName: a-", "generateName: A-", "labels: {a: b}", "name: 7",
			"name: a, labels: {a: 1}", "name: a, labels: {a: null}", "name: a, labels: {a: 'b c'}", "name: a, labels: {a/b/c: d}",
			"name: a, annotations: {A.example/b: 'c d'}", "name: a, annotations: {'a b': c}", "name: a, annotations: {a: true}",
			"name: a, finalizers: ['a b']", "name: a, ownerReferences: [{name: a}]",
		} {
			objects := parse(t, "names", "{"+rest+", metadata: {"+metadata+"}}")
			_, err := c.create(objects[0], metav1.DryRunAll)
			if result := judge(t, objects, validate.Options{}); result.Failed != refused(t, err) {
				t.Errorf("%s with %s\nthe server: %v\nwe: %s", objects[0].Ref().Kind, metadata, err, lines(result.Findings))
			}
		}
	}
}

func compareSamples(t *testing.T, c cluster) {
	files := shared(t)
	each := func(dir string, visit func(manifest.Object)) {
		entries, err := files.List(dir)
		if err != nil {
			t.Fatal(err)
		}
		for _, entry := range entries {
			text, err := files.ReadText(path.Join(dir, entry.Name()))
			if err != nil {
				t.Fatal(err)
			}
			for _, object := range parse(t, entry.Name(), string(text)) {
				visit(object)
			}
		}
	}
	each("upstream/crds", func(crd manifest.Object) {
		if group := crd.Text("spec", "group"); strings.HasPrefix(group, "opensearch") || strings.HasPrefix(group, "clustertemplate") {
			c.install(t, crd)
		}
	})
	for _, dir := range []string{"opensearch", "cluster-templates"} {
		each("upstream/samples/"+dir, func(object manifest.Object) {
			_, err := c.create(object, metav1.DryRunAll)
			result := judge(t, []manifest.Object{object}, validate.Options{})
			t.Logf("%s: the server: %v\nwe: %s", object.Origin.Locate(nil), err, lines(result.Findings))
			if result.Failed != refused(t, err) || result.Summary.Unchecked > 0 {
				t.Errorf("%s gets another verdict than the server's", object.Origin.Locate(nil))
			}
		})
	}
}
