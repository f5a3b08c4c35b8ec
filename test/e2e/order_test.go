package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/argoproj/gitops-engine/pkg/sync"
	"github.com/argoproj/gitops-engine/pkg/utils/kube"
	"github.com/argoproj/gitops-engine/pkg/utils/kube/kubetest"
	"github.com/go-logr/logr/funcr"
	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
)

// orderedApp writes objects that need each other, each in a random phase and wave. All names end in the app's.
func orderedApp(d dice, name string) string {
	const pod = `{metadata: {labels: {a: b}}, spec: {serviceAccountName: account-NAME, restartPolicy: %s,
		initContainers: [{name: wait, image: a, env: [{name: DEPENDENCY_JOBS, value: %s}]}],
		containers: [{name: main, image: a, envFrom: [{secretRef: {name: secret-NAME}}, {configMapRef: {name: map-NAME}}]}]}}`
	var documents []string
	for _, object := range [][4]string{
		{"v1", "Namespace", "NAME"},
		{"v1", "ServiceAccount", "account-NAME"},
		{"v1", "Secret", "secret-NAME"},
		{"v1", "ConfigMap", "map-NAME"},
		{"batch/v1", "Job", "db-NAME", "spec: {template: " + fmt.Sprintf(pod, "Never", "none") + "}"},
		{"apps/v1", "Deployment", "api-NAME",
			"spec: {selector: {matchLabels: {a: b}}, template: " + fmt.Sprintf(pod, "Always", "db-NAME") + "}"},
		{"NAME.example.com/v1", "Widget", "widget-NAME"},
		{"apiextensions.k8s.io/v1", "CustomResourceDefinition", "widgets.NAME.example.com", `spec: {group: NAME.example.com,
			scope: Namespaced, names: {kind: Widget, plural: widgets},
			versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}`},
	} {
		annotations := d.some(3,
			"argocd.argoproj.io/sync-wave: '"+d.one("-2", "-1", "0", "1", "+3", "1.5", "late")+"'",
			"helm.sh/hook-weight: '"+d.one("-5", "2", "x")+"'",
			"argocd.argoproj.io/hook: '"+d.one("PreSync", "Sync", "PostSync", "PostSync, PreSync", "SyncFail", "Skip",
				"Skip,Sync", "Presync", "PostDelete")+"'",
			"helm.sh/hook: '"+d.one("pre-install", "post-upgrade", "post-install,pre-upgrade", "test", "crd-install")+"'")
		documents = append(documents, fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s, annotations: {%s}}, %s}\n",
			object[0], object[1], object[2], annotations, object[3]))
	}
	return strings.NewReplacer("NAME", name, "\t", " ").Replace(strings.Join(documents, "---\n"))
}

// newCluster serves the discovery of a cluster that has no CRD yet.
func newCluster(t *testing.T) *rest.Config {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "example.com") {
			http.NotFound(w, r)
			return
		}
		var list metav1.APIResourceList
		const kinds = "Namespace ServiceAccount Secret ConfigMap Job Deployment CustomResourceDefinition"
		for kind := range strings.FieldsSeq(kinds) {
			list.APIResources = append(list.APIResources, metav1.APIResource{Name: kind, Kind: kind, Verbs: []string{"get"}})
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(list)
	}))
	t.Cleanup(server.Close)
	return &rest.Config{Host: server.URL, QPS: -1}
}

type allNamespaced struct{}

func (allNamespaced) IsNamespaced(schema.GroupKind) (bool, error) { return true, nil }

type step struct {
	phase string
	wave  int
}

func (s step) isBefore(other step) bool {
	phases := []string{"PreSync", "Sync", "PostSync", "SyncFail"}
	own, others := slices.Index(phases, s.phase), slices.Index(phases, other.phase)
	return own < others || own == others && s.wave < other.wave
}

var loggedTask = regexp.MustCompile(`(\w+)/(-?\d+) (?:hook|resource) [\w.]*/(\w+):`)

// stepsByArgoCD returns the first step of each kind. Only its log shows the tasks that a sync has planned.
func stepsByArgoCD(t *testing.T, cluster *rest.Config, namespace, text string) map[string]step {
	t.Helper()
	targets, err := kube.SplitYAML([]byte(text))
	check(t, err)
	steps := map[string]step{}
	log := funcr.New(func(_, line string) {
		if !strings.Contains(line, "Tasks (dry-run)") {
			return
		}
		for _, match := range slices.Backward(loggedTask.FindAllStringSubmatch(line, -1)) {
			wave, _ := strconv.Atoi(match[2])
			steps[match[3]] = step{match[1], wave}
		}
	}, funcr.Options{})
	operation, done, err := sync.NewSyncContext(revision, sync.Reconcile(targets, nil, namespace, allNamespaced{}),
		cluster, cluster, &kubetest.MockKubectlCmd{}, namespace, nil,
		sync.WithLogr(log), sync.WithOperationSettings(true, false, false, false), sync.WithSkipDryRunOnMissingResource(true))
	check(t, err)
	defer done()
	operation.Sync()
	if phase, message, _ := operation.GetState(); phase.Completed() && !phase.Successful() {
		t.Fatalf("the dry run ended as %s: %s", phase, message)
	}
	return steps
}

func TestSeededSyncsAreOrderedAsInArgoCD(t *testing.T) {
	const seeds = 200
	root, cluster := newRepository(t), newCluster(t)
	want, total := map[string][]string{}, 0
	for seed := range seeds {
		name := fmt.Sprint("app", seed)
		text := orderedApp(newDice(seed), name)
		write(t, filepath.Join(root, name, "objects.yaml"), text)
		write(t, filepath.Join(root, "roots", name+".yaml"), fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1,
  kind: Application, metadata: {name: %s}, spec: {project: default, destination: {name: in-cluster, namespace: %[1]s},
  source: {repoURL: "%s", path: %[1]s}}}`, name, fleetURL))

		steps, messages := stepsByArgoCD(t, cluster, name, text), map[string]bool{}
		ofPods := []string{"Namespace/", "ServiceAccount/account-", "Secret/secret-", "ConfigMap/map-"}
		for kind, needs := range map[string][]string{
			"Job": ofPods, "Deployment": append([]string{"Job/db-"}, ofPods...),
			"Widget": {"Namespace/", "CustomResourceDefinition/"},
		} {
			for _, need := range needs {
				own, isApplied := steps[kind]
				if later, found := steps[path.Dir(need)]; isApplied && found && own.isBefore(later) {
					const message = "needs %s%s in wave %d of %s, but that comes only in wave %d of %s, so a first sync never ends"
					messages[fmt.Sprintf(message, need, name, own.wave, own.phase, later.wave, later.phase)] = true
				}
			}
		}
		if total += len(messages); len(messages) > 0 {
			want[name] = slices.Sorted(maps.Keys(messages))
		}
	}
	if diff := cmp.Diff(want, findingsOf(t, root, "sync-order")); diff != "" {
		t.Errorf("what comes too late differs (-Argo CD +ours):\n%s", diff)
	}
	t.Logf("%d apps: %d have %d needs that come too late", seeds, len(want), total)
	if len(want) < seeds/4 || len(want) > seeds*9/10 {
		t.Error("the apps are too much alike for the test to mean much")
	}
}
