//go:build linux

package fetch

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/argocdcmp/argocd-cmp/test/fetchtest"
)

const hangingBase = "git@source.example:org/app"

// hangingSSH is an ssh that connects to nothing and hangs. It holds a pipe open, so that the test sees it start and
// end.
func hangingSSH(t *testing.T) (variable string, started func() (ended func())) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	check(t, syscall.Mkfifo(pipe, 0o600))
	ssh := fetchtest.WriteFile(t, filepath.Join(t.TempDir(), "ssh"), fmt.Sprintf("#!/bin/sh\nexec sleep 60 3>%q\n", pipe))
	return "GIT_SSH=" + ssh, func() func() {
		reader, err := os.Open(pipe)
		check(t, err)
		return func() {
			defer reader.Close()
			check(t, reader.SetReadDeadline(time.Now().Add(20*time.Second)))
			if _, err := io.ReadAll(reader); err != nil {
				t.Errorf("ssh lives on: %v", err)
			}
		}
	}
}

func TestCancellingEndsGitsHelpers(t *testing.T) {
	ssh, started := hangingSSH(t)
	c := newClient(t, Config{}, ssh)
	ctx, cancel := context.WithCancel(t.Context())
	result := make(chan error)
	go func() {
		_, err := c.Clone(ctx, GitBase{URL: hangingBase})
		result <- err
	}()
	ended := started()
	cancel()
	wantError(t, <-result, "context canceled")
	ended()
}

func TestKillingTheProcessEndsGitsHelpers(t *testing.T) {
	if ssh := os.Getenv("FETCH_TEST_SSH"); ssh != "" {
		t.Fatal(cloneHas(t, newClient(t, Config{}, ssh), hangingBase, "", ""))
	}
	ssh, started := hangingSSH(t)
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "FETCH_TEST_SSH="+ssh, "TMPDIR="+t.TempDir())
	check(t, child.Start())
	ended := started()
	check(t, child.Process.Kill())
	wantError(t, child.Wait(), "killed")
	ended()
}
