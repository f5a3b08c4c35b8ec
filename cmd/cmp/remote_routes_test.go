package main

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/test/fetchtest"
)

func TestEveryRouteTellsARefusedHostFromAServersError(t *testing.T) {
	t.Parallel()
	server := fetchtest.NewServer(t, fetchtest.Options{}, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusBadGateway)
	}))
	const own = "{repoURL: 'https://git.example.com/r.git', "
	sources := map[string]string{
		"chart":    "{repoURL: 'http://HOST', chart: web, targetRevision: 1.0.0}",
		"registry": "{repoURL: 'HOST/charts', chart: web, targetRevision: '1.*'}",
		"artifact": "{repoURL: 'oci://HOST/site', path: ., targetRevision: stable}",
		"git":      "{repoURL: 'http://HOST/r.git', path: .}",
		"values":   own + "path: web, helm: {valueFiles: ['http://HOST/values.yaml']}}",
		"ref": own + "path: web, helm: {valueFiles: [$other/values.yaml]}}, " +
			"{repoURL: 'http://HOST/r.git', ref: other}",
	}
	tree := files{"web/Chart.yaml": "{apiVersion: v2, name: web, version: 1.0.0}", "plain/empty.yaml": ""}
	for name, text := range map[string]string{
		"resource":     "resources: ['http://HOST/a.yaml']",
		"base":         "resources: ['http://HOST/r.git//base?ref=main']",
		"patch":        "patches: [{path: 'http://HOST/a.yaml'}]",
		"config":       "generators: ['http://HOST/a.yaml']",
		"inflated":     "helmCharts: [{name: web, repo: 'http://HOST', version: 1.0.0}]",
		"chart-values": "{helmGlobals: {chartHome: ..}, helmCharts: [{name: web, valuesFile: 'http://HOST/a.yaml'}]}",
		"generator": "generators: ['{apiVersion: builtin, kind: HelmChartInflationGenerator, metadata: {name: a}, " +
			`name: web, repo: "http://HOST"}']`,
	} {
		tree[name+"/kustomization.yaml"] = strings.ReplaceAll(text, "HOST", server.Host)
		sources[name] = own + "path: " + name + "}"
	}
	for name, source := range sources {
		tree["apps/"+name+".yaml"] = "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: " + name +
			"}, spec: {project: default, destination: {name: in-cluster, namespace: a}, sources: [" +
			strings.ReplaceAll(source, "HOST", server.Host) + "]}}"
	}
	tree["apps/plain.yaml"] = applicationOf("plain", "plain")
	dir := committed(t, tree)
	check := func(hosts string) ending {
		environ := []string{"PATH=" + os.Getenv("PATH"), "CMP_OFFLINE=false", "CMP_ALLOWED_HOSTS=" + hosts}
		return runIn(t, dir, environ, "check", "--app", "apps", "--quick", "--repo", "https://git.example.com/r.git=.")
	}
	check("other.invalid").want(t, 0, "(1 passed, 0 failed, 13 skipped)")
	failed := check(server.Host)
	failed.want(t, 3, "(1 passed, 13 failed)")
	if count := strings.Count(failed.stdout, "502"); count < len(sources) {
		t.Errorf("only %d apps name the server's error in:\n%s", count, failed.stdout)
	}
}
