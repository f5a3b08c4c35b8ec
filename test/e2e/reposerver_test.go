package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"github.com/argoproj/argo-cd/v3/reposerver/apiclient"
	"github.com/argoproj/argo-cd/v3/reposerver/repository"
	"github.com/argoproj/argo-cd/v3/util/argo"
	"github.com/argoproj/argo-cd/v3/util/git"
	"github.com/argoproj/gitops-engine/pkg/utils/kube"
	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

// The commit and the cluster of every request. The tests of internal/argocd use the same.
const (
	revision    = "c0ffee0123456789abcdef0123456789abcdef01"
	kubeVersion = "v1.33.2+k3s1"
	apiVersions = "apps/v1,example.com/v1/Widget,v1"
)

// objects holds rendered objects by group, kind, namespace and name. As in Argo CD, the last of a name wins.
type objects map[string]map[string]any

func (o objects) add(object *unstructured.Unstructured) {
	key := kube.GetResourceKey(object)
	o[key.String()] = object.Object
}

// field returns the value at a dotted path in one object, as text.
func (o objects) field(t testing.TB, key, path string) string {
	t.Helper()
	value, found, _ := unstructured.NestedFieldNoCopy(o[key], strings.Split(path, ".")...)
	if !found {
		t.Fatalf("no %s in %s among %v", path, key, o)
	}
	return fmt.Sprint(value)
}

func assertSame(t testing.TB, want, got objects) {
	t.Helper()
	if len(want) == 0 {
		t.Fatal("nothing was rendered")
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("objects differ (-want +got):\n%s", diff)
	}
}

func parseApplication(t testing.TB, text []byte) *v1alpha1.Application {
	t.Helper()
	var app v1alpha1.Application
	check(t, yaml.UnmarshalStrict(text, &app))
	return &app
}

// application returns an Application named demo whose source has the given YAML fields.
func application(t testing.TB, source string) *v1alpha1.Application {
	t.Helper()
	app := parseApplication(t, []byte(`{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: demo},
		spec: {destination: {namespace: prod}, source: {repoURL: "https://git.example.com/org/repo"}}}`))
	check(t, yaml.UnmarshalStrict([]byte(source), app.Spec.Source))
	return app
}

// requests returns what the application controller sends to the repo-server, for each source that is rendered.
func requests(t testing.TB, app *v1alpha1.Application) []*apiclient.ManifestRequest {
	t.Helper()
	spec := argo.NormalizeApplicationSpec(&app.Spec)
	var all []*apiclient.ManifestRequest
	for _, source := range spec.GetSources() {
		if spec.HasMultipleSources() && source.Path == "" {
			continue
		}
		wire, err := (&apiclient.ManifestRequest{
			Repo:                            &v1alpha1.Repository{Repo: source.RepoURL},
			ApplicationSource:               &source,
			AppName:                         app.InstanceName("argocd"),
			Namespace:                       spec.Destination.Namespace,
			ProjectName:                     spec.Project,
			KubeVersion:                     kubeVersion,
			ApiVersions:                     strings.Split(apiVersions, ","),
			HasMultipleSources:              spec.HasMultipleSources(),
			AnnotationManifestGeneratePaths: app.GetAnnotation(v1alpha1.AnnotationKeyManifestGeneratePaths),
		}).Marshal()
		check(t, err)
		// gRPC loses the difference between an empty list and none.
		request := new(apiclient.ManifestRequest)
		check(t, request.Unmarshal(wire))
		all = append(all, request)
	}
	return all
}

func generate(t testing.TB, root string, request *apiclient.ManifestRequest) (*apiclient.ManifestResponse, error) {
	return repository.GenerateManifests(t.Context(), filepath.Join(root, request.ApplicationSource.Path), root, revision, request,
		false, git.NoopCredsStore{}, resource.MustParse("10M"), nil, repository.WithCMPUseManifestGeneratePaths(true))
}

// render returns an Application's objects, and fails the test unless the named tool made them all.
func render(t testing.TB, root string, app *v1alpha1.Application, tool v1alpha1.ApplicationSourceType) objects {
	t.Helper()
	all := objects{}
	for _, request := range requests(t, app) {
		response, err := generate(t, root, request)
		check(t, err)
		if response.SourceType != string(tool) {
			t.Fatalf("%s was rendered by %s, want %s", request.ApplicationSource.Path, response.SourceType, tool)
		}
		maps.Copy(all, parseObjects(t, []byte(strings.Join(response.Manifests, "\n"))))
	}
	return all
}

// renderError returns the error that Argo CD would show for an Application with one source.
func renderError(t testing.TB, root string, app *v1alpha1.Application) string {
	t.Helper()
	response, err := generate(t, root, requests(t, app)[0])
	if err == nil {
		t.Fatalf("rendered %d objects, want an error", len(response.Manifests))
	}
	return err.Error()
}

// replay returns what `cmp generate --app` prints in the checkout.
func replay(t testing.TB, root string, app *v1alpha1.Application, environ ...string) objects {
	t.Helper()
	text, err := json.Marshal(app)
	check(t, err)
	file := filepath.Join(t.TempDir(), "application.json")
	write(t, file, string(text))
	command := exec.Command(product(t), "generate", "--app", file, "--kube-version", kubeVersion, "--api-versions", apiVersions)
	command.Dir, command.Env = root, append([]string{"CMP_OFFLINE=true"}, environ...)
	return parseObjects(t, run(t, command))
}

func parseObjects(t testing.TB, stream []byte) objects {
	t.Helper()
	list, err := kube.SplitYAML(stream)
	check(t, err)
	all := objects{}
	for _, object := range list {
		all.add(object)
	}
	return all
}

func assertContains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}
