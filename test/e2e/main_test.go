// Package e2e drives the built plugin with Argo CD's own repo-server and cmp-server code.
// Run it with -count=1: Go's test cache does not see changes to the product, which is another module.
package e2e

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	cmpserver "github.com/argoproj/argo-cd/v3/cmd/argocd-cmp-server/commands"
	"github.com/sirupsen/logrus"
	"golang.org/x/tools/txtar"
)

// project is the product's repository.
const project = "../.."

// programs is a directory that lasts for all the tests.
var programs string

// TestMain picks its role from its name, as Argo CD's binary does. That saves linking Argo CD twice.
func TestMain(m *testing.M) {
	switch filepath.Base(os.Args[0]) {
	case "argocd-cmp-server":
		exitOn(cmpserver.NewCommand().Execute())
	case "spy":
		exitOn(spy())
	default:
		logrus.SetOutput(io.Discard)
		// Argo CD traces each helm and kustomize command with a logger of its own.
		exitOn(os.Setenv("ARGOCD_LOG_LEVEL", "error"))
		var err error
		programs, err = os.MkdirTemp("", "e2e")
		exitOn(err)
		defer os.RemoveAll(programs)
		m.Run()
	}
}

func exitOn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

var buildProduct = sync.OnceValues(func() ([]byte, error) {
	for name, pkg := range map[string]string{"argocd-cmp-ytt": "./cmd/cmp", "argocd-cmp-ytt-discover": "./cmd/cmp-discover"} {
		output, err := exec.Command("go", "build", "-C", project, "-o", filepath.Join(programs, name), pkg).CombinedOutput()
		if err != nil {
			return output, err
		}
	}
	return nil, nil
})

// product returns the path of the plugin's binary.
func product(t testing.TB) string {
	t.Helper()
	if output, err := buildProduct(); err != nil {
		t.Fatalf("go build: %v\n%s", err, output)
	}
	return filepath.Join(programs, "argocd-cmp-ytt")
}

func need(t testing.TB, names ...string) {
	t.Helper()
	for _, name := range names {
		if _, err := exec.LookPath(name); err != nil {
			t.Skipf("needs %s on PATH", name)
		}
	}
}

// run returns a command's stdout, and fails the test if the command fails.
func run(t testing.TB, command *exec.Cmd) []byte {
	t.Helper()
	stdout, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		t.Fatalf("%s: %v\n%s", command, err, exit.Stderr)
	}
	check(t, err)
	return stdout
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t testing.TB, elements ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(elements...))
	check(t, err)
	return data
}

func write(t testing.TB, path, content string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(content), 0o644))
}

// unpack writes a txtar file's files to a new repository.
func unpack(t testing.TB, file string) string {
	t.Helper()
	root := newRepository(t)
	for _, entry := range txtar.Parse(read(t, file)).Files {
		write(t, filepath.Join(root, entry.Name), string(entry.Data))
	}
	return root
}

// newRepository returns a directory that looks to the plugin like a checkout of revision.
func newRepository(t testing.TB) string {
	t.Helper()
	root := t.TempDir()
	write(t, filepath.Join(root, ".git", "HEAD"), revision+"\n")
	return root
}
