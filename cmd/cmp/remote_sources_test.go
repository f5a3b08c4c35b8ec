package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/test/fetchtest"
)

// remoteApplication is a checkout of its own repository, with an Application that has the given sources.
func remoteApplication(t *testing.T, sources ...string) remoteApp {
	return remoteNewApp(t, remoteFiles{
		".git/config": "[remote \"origin\"]\n\turl = https://git.example.com/org/own\n",
		"own.yaml":    "greeting: own\n",
		"app.yaml": "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: web}\nspec:\n" +
			"  project: default\n  destination: {name: in-cluster}\n  sources:\n    - {" +
			strings.Join(sources, "}\n    - {") + "}\n",
	}, "CMP_ALLOWED_HOSTS=127.0.0.1").flags("--app", "app.yaml")
}

// refuses requires a failure that says all the parts, prints no object, and leaves no download behind.
func (a remoteApp) refuses(parts ...string) {
	a.t.Helper()
	r := a.run()
	for _, part := range parts {
		if r.ProcessState.Success() || r.stdout.Len() > 0 || !strings.Contains(r.stderr.String(), part) {
			a.t.Errorf("%v, want a failure with %q\nstdout: %s\nstderr: %s", r.ProcessState, part, &r.stdout, &r.stderr)
		}
	}
	a.leavesNothing()
}

func (a remoteApp) leavesNothing() {
	a.t.Helper()
	if left, _ := filepath.Glob(filepath.Join(a.temp, "cmp-*")); len(left) > 0 {
		a.t.Errorf("%s was left behind", left[0])
	}
}

func TestAnApplicationsChartIsPulled(t *testing.T) {
	remoteEachStore(t, func(t *testing.T, _ *fetchtest.Server, repository string) {
		// Argo CD writes a registry of charts without its scheme.
		chart := fmt.Sprintf("repoURL: %q, chart: web, ", strings.TrimPrefix(repository, "oci://"))
		a := remoteApplication(t, chart+"targetRevision: 1.2.3, helm: {valueFiles: [$own/own.yaml]}",
			"repoURL: https://git.example.com/org/own, ref: own")
		a.with("CMP_OFFLINE=true").refuses("app.yaml:8: Application/web: spec.sources[0]: chart web", "CMP_OFFLINE")
		a.renders("web: web 1.2.3 says own")
		a.with("CMP_OFFLINE=true").renders("web: web 1.2.3 says own")
		a.leavesNothing()

		remoteApplication(t, chart+"targetRevision: 1.x").renders("web: web 1.10.0 says hello")
		remoteApplication(t, chart+"targetRevision: 7.0.0").refuses("chart web of", "version 7.0.0")
		// A path in a hosted chart starts from the chart, never from the checkout.
		remoteApplication(t, chart+"targetRevision: 1.2.3, helm: {valueFiles: [own.yaml]}").
			refuses("web-1.2.3.tgz//own.yaml: no such file")
	})
}

func TestAnOCIURLNamesTheChartItself(t *testing.T) {
	registry := fetchtest.NewRegistry(t, fetchtest.Options{}, remoteWeb)
	remoteApplication(t, fmt.Sprintf("repoURL: %q, path: ., targetRevision: 1.2.3", registry.OCI()+"/web")).
		renders(remoteWebSays)
}

func TestAnotherRepositoryIsFetchedAtItsRevision(t *testing.T) {
	t.Parallel()
	const repository = "org/sites.git"
	remote := fetchtest.NewGitRemote(t, fetchtest.Options{})
	commit := remote.Commit(repository, map[string]string{
		"chart/Chart.yaml": remoteChartYAML(), "chart/templates/a.yaml": remoteConfigMap("a", "{{ .Values.greeting }}"),
		"values.yaml": "greeting: first\n",
	})
	remote.Git(repository, "tag", "v1.0.0")
	remote.Commit(repository, map[string]string{"values.yaml": "greeting: second\n", "broken/a.yaml": "kind: A\n"})
	at := func(revision, more string) remoteApp {
		url := remote.URL + "/" + repository
		return remoteApplication(t, fmt.Sprintf("repoURL: %q, targetRevision: %q, %s", url, revision, more))
	}
	const chart = "path: chart, helm: {valueFiles: [/values.yaml]}"
	for revision, want := range map[string]string{"HEAD": "second", "v1.0.0": "first", "v1.*": "first", commit: "first"} {
		a := at(revision, chart)
		a.renders("a: " + want)
		a.leavesNothing()
	}
	at("v1.0.0", "path: chart, helm: {parameters: [{name: greeting, value: at-$ARGOCD_APP_REVISION}]}").
		renders("a: at-" + commit)
	at("main", "path: broken").refuses(repository + "//broken/a.yaml:1: A has no apiVersion")
	at("v9", chart).refuses("app.yaml:8: Application/web: spec.sources[0]: cannot fetch", "--repo "+remote.URL)

	before := len(remote.Requests())
	at("HEAD", chart).with("CMP_OFFLINE=true").refuses("CMP_OFFLINE forbids")
	if len(remote.Requests()) > before {
		t.Error("the host was contacted offline")
	}
	onDisk := fmt.Sprintf("repoURL: %q, path: chart", "file://"+remote.Root+"/"+repository)
	remoteApplication(t, onDisk).refuses("a path on this machine is never read")
}
