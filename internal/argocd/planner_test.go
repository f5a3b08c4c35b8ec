package argocd

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/fetch"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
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

// plannerAt has a checkout that stands for testRepo and for r.
func plannerAt(root string) Planner {
	checkout := NewCheckout(root)
	checkout.Remotes = map[string]string{fetch.RepositoryKey(testRepo): "origin", fetch.RepositoryKey("r"): "origin"}
	return Planner{Repositories: Repositories{Checkouts: []Checkout{checkout}, Network: fetch.Config{Offline: true}}}
}

// sourcesOf plans an Application with the given spec.
func sourcesOf(spec string, p Planner) ([]render.Source, error) {
	apps, err := readApplications("app.yaml", []byte("apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: web}\nspec: "+spec))
	if err != nil {
		return nil, err
	}
	app, err := p.Application(context.Background(), apps[0])
	return app.Sources, err
}

func isSkip(err error) bool {
	return err != nil && finding.FailureOf(err, finding.Broken).Cause == finding.Skipped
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

// The want-N.env files are what Argo CD's repo-server sent; test/e2e records them and keeps them true.
func TestAnApplicationGivesTheSourcesThatArgoCDSends(t *testing.T) {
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
			p := plannerAt(root)
			for _, source := range apps[0].Sources() {
				p.Checkouts[0].Remotes[fetch.RepositoryKey(source.RepoURL)] = "origin"
			}
			sidecar := p
			p.KubeVersion, p.APIVersions = "v1.33.2+k3s1", []string{"v1", "apps/v1", "example.com/v1/Widget"}
			// The recorded parameters need not be the plugin's own, so only their refusal may be what is equal.
			app, err := p.Application(t.Context(), apps[0])
			var want []render.Source
			for _, entry := range txtar.Parse(archive).Files {
				if !strings.HasPrefix(entry.Name, "want-") {
					continue
				}
				sidecar.Variables = NewEnvironment(strings.Split(string(entry.Data), "\n"))
				sent, sentErr := sidecar.Directory(t.Context(), path.Clean(sidecar.Variables.Facts(render.Facts{}).Path))
				if sentErr != nil {
					wantError(t, err, sentErr.Error())
					return
				}
				want = append(want, sent.Sources...)
			}
			if diff := cmp.Diff(want, app.Sources, cmpopts.EquateEmpty()); diff != "" || len(want) == 0 {
				t.Errorf("%v, -Argo CD +ours:\n%s", err, diff)
			}
		})
	}
}

func TestBadSourcesAreRefused(t *testing.T) {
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
		oneSource("path: gone"):                                           "Application/web: spec.source: path: gone: no such file",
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
		_, err := sourcesOf(spec, plannerAt(root))
		wantError(t, err, want)
		if isSkip(err) {
			t.Errorf("%s: a broken source must not pass for another tool's", spec)
		}
	}
}

func TestFlagsOverrideTheApplication(t *testing.T) {
	root := checkoutOf(t, "-- web/.ytt --\n-- web/.argocd-source-other.yaml --\nplugin: {name: cmp-ytt, env: [{name: a, value: $ARGOCD_APP_NAMESPACE}]}")
	p := plannerAt(root)
	p.Name, p.Namespace = "other", "lab"
	sources, err := sourcesOf(oneSource("path: web"), p)
	if err != nil {
		t.Fatal(err)
	}
	if facts := sources[0].Facts; facts.Name != "other" || facts.Revision != "unknown" || sources[0].Env["a"] != "lab" {
		t.Errorf("got %+v", sources[0])
	}
	wantError(t, Planner{KubeVersion: "latest"}.Check(), `"latest" is not a version`)
}

func TestADirectoryIsPlannedAsASourceWithItsPath(t *testing.T) {
	root := checkoutOf(t, `-- .git/config --
[remote "origin"]
	url = https://token@git.example.com/org/repo
-- apps/plain/.argocd-source.yaml --
{}
-- apps/web/.argocd-source-web.yaml --
`+"\ufeffplugin:\r\n  env: [{name: a, value: $ARGOCD_APP_NAME}]\r\n")
	app, err := plannerAt(root).Directory(t.Context(), "apps/web")
	if err != nil {
		t.Fatal(err)
	}
	want := render.Facts{
		Name: "web", Namespace: "default", Project: "default",
		Revision: "unknown", RepoURL: testRepo, Path: "apps/web", TargetRevision: "HEAD",
	}
	if diff := cmp.Diff(want, app.Sources[0].Facts); diff != "" || app.Sources[0].Env["a"] != "web" {
		t.Errorf("got the variables %v, and (-want +got):\n%s", app.Sources[0].Env, diff)
	}
	_, err = plannerAt(root).Directory(t.Context(), "gone")
	wantError(t, err, "gone: no such file")
}

func TestACheckoutStandsOnlyForItsRemotes(t *testing.T) {
	root := checkoutOf(t, "-- .git/config --\n[remote \"up\"]\n\turl = git@git.example.com:Org/repo.git\n[remote \"disk\"]\n\turl = /srv/clone")
	for url, want := range map[string]bool{
		testRepo: true, "ssh://git@GIT.example.com:22/org/repo.git/": true, "https://u:p@git.example.com/org/repo": true,
		testRepo + "2": false, "https://git.example.com/me/repo": false, "/srv/clone": false,
	} {
		if NewCheckout(root).StandsFor(url) != want {
			t.Errorf("%s: want %t", url, want)
		}
	}
	_, err := sourcesOf("{source: {repoURL: 'https://u:p@h.example/r', path: .}}", plannerAt(root))
	if wantError(t, err, "--repo https://h.example/r=DIR"); !isSkip(err) {
		t.Errorf("%v is no skip", err)
	}
}
