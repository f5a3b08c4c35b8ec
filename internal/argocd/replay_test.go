package argocd

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
)

const (
	testRevision = "c0ffee0123456789abcdef0123456789abcdef01"
	testRepo     = "https://git.example.com/org/repo"
)

// checkoutOf writes the files of a txtar archive to a new directory.
func checkoutOf(t *testing.T, archive string) string {
	t.Helper()
	root := t.TempDir()
	if err := txtar.Write(txtar.Parse([]byte(archive)), root); err != nil {
		t.Fatal(err)
	}
	return root
}

// callsOf replays an Application with the given spec.
func callsOf(spec string, r Replay) ([]Call, error) {
	apps, err := readApplications("app.yaml", []byte("apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: web}\nspec: "+spec))
	if err != nil {
		return nil, err
	}
	return apps[0].Calls(r)
}

func oneSource(fields string) string {
	return fmt.Sprintf("{source: {repoURL: %q, %s}}", testRepo, fields)
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got error %v, want one with %q", err, part)
	}
}

func wantVariables(t *testing.T, call Call, entries ...string) {
	t.Helper()
	for _, entry := range entries {
		if !slices.Contains(call.Environ, entry) {
			t.Errorf("no %s in %q", entry, call.Environ)
		}
	}
}

// The want-N.env files are what Argo CD's repo-server sent; test/e2e records them and keeps them true.
func TestCallsSendWhatArgoCDSends(t *testing.T) {
	files, _ := filepath.Glob("testdata/environ/*.txtar")
	if len(files) == 0 {
		t.Fatal("no cases")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			archive, _ := os.ReadFile(file)
			root := checkoutOf(t, string(archive)+"-- .git/HEAD --\n"+testRevision)
			text, _ := os.ReadFile(filepath.Join(root, "application.yaml"))
			apps, err := readApplications("application.yaml", text)
			if err != nil {
				t.Fatal(err)
			}
			calls, err := apps[0].Calls(Replay{Repositories: Repositories{Root: root}, KubeVersion: "v1.33.2+k3s1", APIVersions: []string{"v1", "apps/v1", "example.com/v1/Widget"}})
			if err != nil {
				t.Fatal(err)
			}
			var want, got []string
			for _, entry := range txtar.Parse(archive).Files {
				if strings.HasPrefix(entry.Name, "want-") {
					want = append(want, string(entry.Data))
				}
			}
			for _, call := range calls {
				got = append(got, strings.Join(slices.Sorted(slices.Values(call.Environ)), "\n")+"\n")
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("-Argo CD +replay:\n%s", diff)
			}
		})
	}
}

func TestCallsRefuseBadSources(t *testing.T) {
	root := checkoutOf(t, `-- web/.ytt --
-- both/.argocd-source.yaml --
helm: {releaseName: x}
-- broken/.argocd-source.yaml --
a: [
-- empty/.argocd-source.yaml --
# nothing yet
-- list/.argocd-source.yaml --
- plugin
-- number/.argocd-source-web.yaml --
plugin: {env: [{name: replicas, value: 3}]}
-- linked/.ytt --
`)
	outside := checkoutOf(t, "-- patch.yaml --\nplugin: {}")
	if err := os.Symlink(filepath.Join(outside, "patch.yaml"), filepath.Join(root, "linked/.argocd-source.yaml")); err != nil {
		t.Fatal(err)
	}
	for spec, want := range map[string]string{
		oneSource("path: gone"):                                           "app.yaml:4: Application/web: spec.source: path: gone: no such file",
		oneSource("path: ../up"):                                          "outside the repository",
		oneSource("path: /web"):                                           "leave out the leading /",
		oneSource("path: web/.ytt"):                                       "is not a directory",
		oneSource("path: both, plugin: {}"):                               "has helm and plugin",
		oneSource("path: broken"):                                         "broken/.argocd-source.yaml:1: invalid YAML",
		oneSource("path: empty"):                                          "empty/.argocd-source.yaml is empty",
		oneSource("path: list"):                                           "list/.argocd-source.yaml: expected a map",
		oneSource("path: number"):                                         "number/.argocd-source-web.yaml: plugin.env.value: found number, expected a string; put it in quotes",
		oneSource("path: web, helm: {valuesFiles: [a]}"):                  `helm: unknown field "valuesFiles"; did you mean valueFiles?`,
		oneSource("path: web, helm: {parameters: [{name: a, value: 1}]}"): "helm: parameters.value: found number",
		oneSource("path: web, directory: {include: '[a'}"):                "directory.include is not a glob",
		oneSource("chart: redis"):                                         "targetRevision is missing",
		oneSource("path: linked"):                                         "outside the repository",

		oneSource("path: web, plugin: {env: [{name: f, value: 'a,$values/x'}]}"):           "plugin.env f has a path in $values, but plugins cannot see other sources",
		oneSource("path: web, plugin: {parameters: [{name: f, array: [a, '$values/x']}]}"): "plugin.parameters f has a path in $values",

		"{sources: [{repoURL: r, ref: site}, {repoURL: r, path: web, plugin: {env: [{name: f, value: '${site}/x'}]}}]}": "spec.sources[1]: plugin.env f has a path in $site",
		"{sources: [{repoURL: r, ref: site}]}": "no source has a path",
	} {
		_, err := callsOf(spec, Replay{Repositories: Repositories{Root: root}})
		wantError(t, err, want)
		if _, skipped := errors.AsType[*Skipped](err); skipped {
			t.Errorf("%s: a broken source must not pass for another tool's", spec)
		}
	}
}

func TestFlagsOverrideTheApplication(t *testing.T) {
	root := checkoutOf(t, "-- web/.ytt --\n-- web/.argocd-source-other.yaml --\nplugin: {name: cmp-ytt, env: [{name: a, value: $ARGOCD_APP_NAMESPACE}]}")
	calls, err := callsOf(oneSource("path: web"), Replay{Repositories: Repositories{Root: root}, Name: "other", Namespace: "lab"})
	if err != nil {
		t.Fatal(err)
	}
	wantVariables(t, calls[0], "ARGOCD_APP_NAME=other", "ARGOCD_ENV_a=lab", "KUBE_VERSION=", "ARGOCD_APP_REVISION=unknown")
	_, err = callsOf(oneSource("path: web"), Replay{Repositories: Repositories{Root: root}, KubeVersion: "latest"})
	wantError(t, err, `"latest" is not a Kubernetes version`)
}

func TestLocal(t *testing.T) {
	root := checkoutOf(t, `-- .git/config --
[remote "origin"]
	url = https://token@git.example.com/org/repo
-- apps/plain/.argocd-source.yaml --
{}
-- apps/web/.argocd-source-web.yaml --
`+"\ufeffplugin:\r\n  env: [{name: a, value: $ARGOCD_APP_NAME}]\r\n")
	t.Chdir(filepath.Join(root, "apps/web"))
	for _, r := range []Replay{{}, {Repositories: Repositories{Root: root}}} {
		call, err := Local(".", r)
		if err != nil || call.Root != r.Root || call.Dir != filepath.Join(root, "apps/web") {
			t.Fatalf("got %+v, %v", call, err)
		}
		wantVariables(t, call, "ARGOCD_APP_NAMESPACE=default", "ARGOCD_ENV_a=web", "ARGOCD_APP_PARAMETERS=null")
	}
	call, err := Local("../plain", Replay{Repositories: Repositories{Root: root}})
	if err != nil || strings.Contains(strings.Join(call.Environ, " "), "ARGOCD_APP_PARAMETERS") {
		t.Errorf("got %+v, %v", call, err)
	}
	wantVariables(t, call, "ARGOCD_APP_SOURCE_PATH=apps/plain", "ARGOCD_APP_SOURCE_REPO_URL="+testRepo)
	_, err = Local("gone", Replay{})
	wantError(t, err, "gone: no such file")
}
