package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/test/fetchtest"
)

func TestRemoteStaleDigestIsAWarning(t *testing.T) {
	t.Parallel()
	s := fetchtest.NewChartRepository(t, fetchtest.Options{}, remoteReleases()...)
	entry := "{name: web, version: 1.2.3, urls: [web-1.2.3.tgz], digest: " + strings.Repeat("a", 64) + "}"
	s.Break("index.yaml", fetchtest.Body([]byte("{apiVersion: v1, entries: {web: ["+entry+"]}}")))
	got := remoteNewApp(t, remoteNeeding(remoteDependency("web", "1.2.3", s.URL))).renders(remoteWebSays)
	if want := "warning: web 1.2.3 does not have the digest that the index of " + s.URL +
		" lists"; !strings.Contains(got.stderr.String(), want) {
		t.Errorf("got %s", &got.stderr)
	}
}

func TestAliasWithoutAVersionKeepsTheChartsNameAsInHelm(t *testing.T) {
	t.Parallel()
	chart := fetchtest.Chart{Name: "web", Version: "1.2.3"}
	tree := remoteFiles{"Chart.yaml": remoteChartYAML("{name: web, alias: front}"), "charts/" +
		chart.File(): string(chart.Archive())}
	app := remoteNewApp(t, tree)
	app.renders(remoteWebSays)

	if _, err := exec.LookPath("helm"); err != nil {
		t.Skip("helm is not on PATH")
	}
	helm := exec.Command("helm", "template", app.dir)
	helm.Env = app.env
	if got := outputOf(t, helm); !strings.Contains(got, "name: web\n") || strings.Contains(got, "front") {
		t.Errorf("helm gave\n%s", got)
	}
}
