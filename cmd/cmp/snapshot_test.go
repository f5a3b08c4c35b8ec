package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/test/fetchtest"
)

// online is the environment of a run that has git, and may reach the tests' own servers.
func online(more ...string) []string {
	return append([]string{"PATH=" + os.Getenv("PATH"), "CMP_OFFLINE=false", "CMP_ALLOWED_HOSTS=127.0.0.1"}, more...)
}

func hostedApplication(name, url string) string {
	return "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: " + name + "}, spec: {project: default, " +
		"destination: {name: in-cluster, namespace: " + name + "}, source: {repoURL: '" + url + "', chart: web, targetRevision: 1.0.0}}}\n"
}

func TestARunAsksOnceForEachURL(t *testing.T) {
	t.Parallel()
	server := fetchtest.NewChartRepository(t, fetchtest.Options{}, fetchtest.Chart{Name: "web", Version: "1.0.0"})
	tree := files{"argocd/hosted.yaml": hostedApplication("hosted", server.URL)}
	changed := files{}
	for i := range 10 {
		name := fmt.Sprint("app", i)
		tree["argocd/"+name+".yaml"] = applicationOf(name, name)
		tree[name+"/Chart.yaml"] = remoteChartYAML(remoteDependency("web", "1.0.0", server.URL))
		changed[name+"/values.yaml"] = "web: {size: 1}"
	}
	dir := changed.write(t, committed(t, tree))
	runIn(t, dir, online(), "check", "--app", "argocd", "--base", "HEAD").want(t, 0, "11 apps (11 passed")
	asked := map[string]int{}
	for _, request := range server.Requests() {
		asked[request.URL.Path]++
	}
	if len(asked) != 2 || len(server.Requests()) != 2 {
		t.Errorf("want the index and the archive once each, got %v", asked)
	}
}

func TestTheLimitsHoldForAllThatARunReads(t *testing.T) {
	t.Parallel()
	server := fetchtest.NewChartRepository(t, fetchtest.Options{}, fetchtest.Chart{Name: "web", Version: "1.0.0"})
	server.Break("index", fetchtest.Hang)
	dir := files{
		"slow.yaml":  hostedApplication("slow", server.URL),
		"large.yaml": applicationOf("a", "a") + "---\nkind: Application\nitems:\n" + strings.Repeat("- {a: [b, c]}\n", 400_000),
	}.write(t, t.TempDir())
	for _, command := range []string{"check", "apps", "generate"} {
		runIn(t, dir, online("CMP_MAX_MEMORY=128MiB"), command, "--app", "large.yaml").want(t, 3, "CMP_MAX_MEMORY")
	}
	for _, command := range []string{"check", "generate"} {
		runIn(t, dir, online("CMP_TIMEOUT=1s"), command, "--app", "slow.yaml").want(t, 3, "CMP_TIMEOUT")
	}
}

func TestTheSearchForApplicationsStaysInTheRepository(t *testing.T) {
	t.Parallel()
	outside := files{"a.yaml": applicationOf("private-name", "web")}.write(t, t.TempDir())
	tree := files{
		"argocd/web.yaml": applicationOf("web", "web"), "web/a.yaml": someObject,
		"argocd/link.yaml": "-> " + outside + "/a.yaml", "linked": "-> " + outside,
	}
	for _, dir := range []string{committed(t, tree), tree.write(t, t.TempDir())} {
		// A flag that names the link is wrong, and a link among the Applications is an app that cannot be read.
		for path, status := range map[string]int{"argocd": 3, "linked": 2, "argocd/link.yaml": 2} {
			ended := runIn(t, dir, online(), "check", "--app", path)
			if ended.want(t, status, "outside the repository"); strings.Contains(ended.stdout+ended.stderr, "private-name") {
				t.Errorf("--app %s read through the link:\n%s", path, ended.stdout)
			}
		}
	}
}
