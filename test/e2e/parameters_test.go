package e2e

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"github.com/argoproj/argo-cd/v3/reposerver/apiclient"
	repocache "github.com/argoproj/argo-cd/v3/reposerver/cache"
	"github.com/argoproj/argo-cd/v3/reposerver/metrics"
	"github.com/argoproj/argo-cd/v3/reposerver/repository"
	"github.com/argoproj/argo-cd/v3/util/cache"
	"github.com/argoproj/argo-cd/v3/util/git"
)

// commitAll makes dir a git repository with one commit, and returns its URL.
func commitAll(t *testing.T, dir string) string {
	t.Helper()
	check(t, os.RemoveAll(filepath.Join(dir, ".git")))
	for _, args := range [][]string{
		{"init", "--initial-branch=main"}, {"add", "--all", "--force"},
		{"-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--message=test"},
	} {
		command := exec.Command("git", args...)
		command.Dir, command.Env = dir, []string{"GIT_CONFIG_NOSYSTEM=1"}
		run(t, command)
	}
	return "file://" + dir
}

// TestParametersAreAnnounced makes the call behind the Parameters tab of Argo CD's UI.
func TestParametersAreAnnounced(t *testing.T) {
	root := unpack(t, apps)
	write(t, filepath.Join(root, "chart/values.yaml"), "replicas: 1\ndatabase: {password: not-for-the-ui}\n")
	source := application(t, "{path: chart, plugin: {name: cmp-ytt}}").Spec.Source
	source.RepoURL = commitAll(t, root)

	for _, config := range []string{"plugin.yaml", "packaging/plugin-name-only.yaml"} {
		startSidecar(t, shipped(t, config, product(t)))
		memory := repocache.NewCache(cache.NewCache(cache.NewInMemoryCache(time.Hour)), time.Hour, time.Hour, time.Second)
		checkouts, err := os.MkdirTemp(programs, "")
		check(t, err)
		service := repository.NewService(metrics.NewMetricsServer(), memory, repository.RepoServerInitConstants{}, git.NoopCredsStore{}, checkouts)
		details, err := service.GetAppDetails(t.Context(), &apiclient.RepoServerAppDetailsQuery{
			Repo: &v1alpha1.Repository{Repo: source.RepoURL}, Source: source, AppName: "demo",
		})
		check(t, err)

		announced := map[string]*apiclient.ParameterAnnouncement{}
		for _, parameter := range details.Plugin.ParametersAnnouncement {
			if announced[parameter.Name] != nil {
				t.Errorf("%s announces %s twice", config, parameter.Name)
			}
			announced[parameter.Name] = parameter
		}
		for name, collection := range map[string][]string{
			"validation": {"", "string"}, "helm-values": {"", "string"}, "helm-values-files": {"array"}, "helm-parameters": {"map"},
		} {
			if parameter := announced[name]; parameter == nil || parameter.Tooltip == "" || !slices.Contains(collection, parameter.CollectionType) {
				t.Fatalf("%s announces %s as %v", config, name, parameter)
			}
		}
		if current := announced["helm-parameters"].Map; !maps.Equal(current, map[string]string{"replicas": "1"}) {
			t.Errorf("%s announces the chart's values as %v, want them without the password", config, current)
		}
	}
}

func TestParametersAreObeyed(t *testing.T) {
	need(t, "helm")
	startPlugin(t)
	ours := application(t, `{path: chart, plugin: {parameters: [
		{name: helm-release-name, string: other},
		{name: helm-values-files, array: [prod.yaml, /shared/demo.yaml]},
		{name: helm-values, string: "spare: {enabled: true}"},
		{name: helm-parameters, map: {replicas: "2"}},
		{name: helm-string-parameters, map: {big: "7"}},
		{name: helm-skip-tests, string: "true"}]}}`)
	native := application(t, `{path: chart, helm: {
		releaseName: other, valueFiles: [prod.yaml, /shared/demo.yaml], values: "spare: {enabled: true}", skipTests: true,
		parameters: [{name: replicas, value: "2"}, {name: big, value: "7", forceString: true}]}}`)
	root := unpack(t, apps)
	got := render(t, root, ours, byPlugin)
	if release := got.field(t, "/ConfigMap//facts", "data.release"); release != "other in prod" {
		t.Errorf("release %s", release)
	}
	assertSame(t, got, replay(t, root, ours))
	assertSame(t, render(t, root, native, byHelm), got)

	misspelt := application(t, "{path: chart, plugin: {parameters: [{name: helm-value-files, array: [prod.yaml]}]}}")
	assertContains(t, renderError(t, root, misspelt), "exit status 2: error: ", "helm-value-files", "helm-values-files")
}
