package main

import (
	"context"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/snapshot/worker"
	"github.com/argocdcmp/argocd-cmp/test/fetchtest"
)

// fatalAnswer is the variable that makes the test binary the product, with workers of which one is killed. It holds
// a path: the directory counts the answers of all workers, and the name is the number of the one that never comes.
const fatalAnswer = "TEST_FATAL_ANSWER"

func runWithMortalWorkers() {
	if os.Args[1] != workerName {
		main()
		os.Exit(0)
	}
	operator, _ := readOperator()
	pipes := &mortalPipes{}
	_ = worker.Serve(context.Background(), pipes, pipes, operator)
	os.Exit(0)
}

type mortalPipes struct{ owesAnswer atomic.Bool }

func (p *mortalPipes) Read(b []byte) (int, error) {
	n, err := os.Stdin.Read(b)
	p.owesAnswer.Store(true)
	return n, err
}

func (p *mortalPipes) Write(b []byte) (int, error) {
	if fatal := os.Getenv(fatalAnswer); p.owesAnswer.Swap(false) && takeNumber(filepath.Dir(fatal)) == fatal {
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		return 0, io.ErrClosedPipe
	}
	return os.Stdout.Write(b)
}

func takeNumber(dir string) string {
	for i := 0; ; i++ {
		if name := filepath.Join(dir, strconv.Itoa(i)); !os.IsExist(os.Mkdir(name, 0o700)) {
			return name
		}
	}
}

// healthyChange returns a work tree whose change is harmless, and takes a run through each kind of task. What it
// fetches differs between the revisions.
func healthyChange(t *testing.T, url string) string {
	revision := func(version string) files {
		return files{
			"roots/hosted.yaml": strings.Replace(hostedApplication("hosted", url+"/hosted-"+version), "1.0.0", version, 1),
			"wrap/Chart.yaml":   remoteChartYAML(remoteDependency("web", version, url+"/wrapped-"+version)),
			"wrap/values.yaml":  "web: {greeting: " + version + ", unused: 1}",
			"lab/addon.yaml": "{apiVersion: addons.stackhpc.com/v1alpha1, kind: HelmRelease, metadata: {name: web}, spec: " +
				"{clusterName: lab, chart: {repo: '" + url + "/addon-" + version + "', name: web, version: " + version + "}}}",
		}
	}
	tree := files{
		"roots/kustomization.yaml": "resources: [hosted.yaml, wrap.yaml, lab.yaml]",
		"roots/wrap.yaml":          applicationOf("wrap", "wrap"), "roots/lab.yaml": applicationOf("lab", "lab"),
	}
	maps.Copy(tree, revision("1.0.0"))
	return revision("1.1.0").write(t, committed(t, tree))
}

func twoVersions(t *testing.T) *fetchtest.Server {
	return fetchtest.NewChartRepository(t, fetchtest.Options{},
		fetchtest.Chart{Name: "web", Version: "1.0.0"}, fetchtest.Chart{Name: "web", Version: "1.1.0"})
}

func TestNoRunPassesThatLosesAWorker(t *testing.T) {
	t.Parallel()
	dir := healthyChange(t, twoVersions(t).URL)
	for answer := 0; ; answer++ {
		fatal := filepath.Join(t.TempDir(), strconv.Itoa(answer))
		ended := runProgram(t, os.Args[0], dir, online(fatalAnswer+"="+fatal), "plan", "--base", "HEAD")
		if _, err := os.Stat(fatal); err == nil {
			ended.want(t, 3, "killed")
			continue
		}
		if ended.want(t, 0, "lab/web"); answer < 10 {
			t.Errorf("the run has only %d tasks", answer)
		}
		return
	}
}

func TestNoRunPassesThatAServerFails(t *testing.T) {
	t.Parallel()
	server := twoVersions(t)
	dir := healthyChange(t, server.URL)
	runIn(t, dir, online(), "check", "--base", "HEAD").want(t, 0)
	requests := server.Requests()
	if len(requests) != 12 {
		t.Fatalf("want an index and an archive for each of three routes and two revisions, got %d", len(requests))
	}
	for i, request := range requests {
		t.Run(request.URL.Path, func(t *testing.T) {
			server.Break(request.URL.Path, fetchtest.Status(http.StatusInternalServerError))
			defer server.Break(request.URL.Path, nil)
			runIn(t, dir, online(), []string{"check", "plan"}[i%2], "--base", "HEAD").want(t, 3, "500")
		})
	}
}
