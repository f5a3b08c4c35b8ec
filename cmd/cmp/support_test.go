package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// files is a tree by slash-separated names. A content of "-> TARGET" makes a link.
type files map[string]string

func (f files) write(t testing.TB, dir string) string {
	t.Helper()
	for name, content := range f {
		path := filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if target, isLink := strings.CutPrefix(content, "-> "); err == nil && isLink {
			err = os.Symlink(target, path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(content), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

type ending struct {
	status         int
	stdout, stderr string
}

// runIn runs the product offline, with no other environment than is given.
func runIn(t testing.TB, dir string, environ []string, args ...string) ending {
	t.Helper()
	return runProgram(t, binary, dir, environ, args...)
}

func runProgram(t testing.TB, program, dir string, environ []string, args ...string) ending {
	t.Helper()
	command := exec.Command(program, args...)
	var stdout, stderr bytes.Buffer
	command.Dir, command.Stdout, command.Stderr = dir, &stdout, &stderr
	command.Env = append([]string{"CMP_OFFLINE=true", "CMP_PARALLELISM=0"}, environ...)
	if err := command.Run(); command.ProcessState == nil {
		t.Fatal(err)
	}
	return ending{command.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// want requires a status, and each of the parts on either stream.
func (e ending) want(t *testing.T, status int, parts ...string) {
	t.Helper()
	output := e.stdout + e.stderr
	if e.status != status || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(output, part) }) {
		t.Errorf("status %d, want %d and %q in:\n%s", e.status, status, parts, output)
	}
}

// objects requires success, and reads the output as Argo CD would.
func (e ending) objects(t *testing.T) []map[string]any {
	t.Helper()
	objects, err := manifest.Parse("stdout", []byte(e.stdout))
	if e.status != 0 || err != nil {
		t.Fatalf("status %d, %v\n%s", e.status, err, e.stderr)
	}
	var all []map[string]any
	for _, object := range objects {
		all = append(all, object.Data)
	}
	return all
}

const (
	someChart  = "{apiVersion: v2, name: c, version: 1.0.0}\n"
	someObject = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n"
)
