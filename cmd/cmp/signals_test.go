//go:build unix

package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// A worker that waits for a download is alive for as long as its connection is.
func TestASignalLeavesNoWorkerAndNoCopy(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			asked, left := make(chan bool, 1), make(chan bool, 1)
			server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
				asked <- true
				<-request.Context().Done()
				left <- true
			}))
			defer server.Close()
			defer server.CloseClientConnections()
			dir := committed(t, files{"app/kustomization.yaml": "resources: [" + server.URL + "/a.yaml]"})
			scratch := t.TempDir()
			command := exec.Command(binary, "check", "--base", "HEAD")
			command.Dir = dir
			command.Env = []string{
				"PATH=" + os.Getenv("PATH"), "TMPDIR=" + scratch, "CMP_ALLOWED_HOSTS=127.0.0.1", "CMP_TIMEOUT=0",
			}
			if err := command.Start(); err != nil {
				t.Fatal(err)
			}
			await(t, asked, "the download")
			if copies, _ := filepath.Glob(scratch + "/*/tree-*"); len(copies) != 1 {
				t.Errorf("found %d copies of the base while the check ran", len(copies))
			}
			if err := command.Process.Signal(signal); err != nil {
				t.Fatal(err)
			}
			if command.Wait() == nil {
				t.Error("an interrupted check passed")
			}
			await(t, left, "the worker's end")
			if rest, _ := os.ReadDir(scratch); len(rest) > 0 {
				t.Errorf("%s is left behind", rest[0].Name())
			}
		})
	}
}

func await(t *testing.T, event chan bool, name string) {
	t.Helper()
	select {
	case <-event:
	case <-time.After(time.Minute):
		t.Fatalf("%s did not come", name)
	}
}

func TestCheckWaitsForNoPipeInARepository(t *testing.T) {
	t.Parallel()
	dir := files{
		".git/HEAD": "", "app/a.yaml": someObject, "apps/a.yaml": applicationOf("a", "good"), "good/a.yaml": someObject,
	}.write(t, t.TempDir())
	for _, name := range []string{"app/kustomization.yaml", "apps/pipe.yaml", "pipe"} {
		if err := syscall.Mkfifo(filepath.Join(dir, name), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	runIn(t, dir, nil, "check", "app").want(t, exitRender, "app/kustomization.yaml is not a regular file")
	runIn(t, dir, nil, "check", "--app", "apps").want(t, 0, "check passed: 1 app")
	runIn(t, dir, []string{"CMP_TIMEOUT=200ms"}, "check", "--app", "pipe").want(t, exitRender, "timed out after 200ms")

	go func() { _ = os.WriteFile(filepath.Join(dir, "pipe"), []byte(applicationOf("a", "good")), 0o600) }()
	runIn(t, dir, nil, "check", "--app", "pipe").want(t, 0, "check passed: 1 app")
}
