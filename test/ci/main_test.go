// Package ci tests the GitHub Action, the GitLab template and the release workflow. It reads their files and runs their
// scripts with the built binary, on real git repositories and against mocks of the two services.
package ci

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
)

// project is the root of this repository, and binary is the product.
var project, binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "cmp-ci-test-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	if project, err = filepath.Abs("../.."); err != nil {
		panic(err)
	}
	binary = filepath.Join(dir, "cmp")
	if output, err := exec.Command("go", "build", "-o", binary, "../../cmd/cmp").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, output))
	}
	m.Run()
}

// begin skips a test that lacks a program, and runs the others side by side.
func begin(t *testing.T) {
	t.Helper()
	for _, program := range []string{"bash", "curl", "jq", "tar", "shasum"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("the scripts need %s, which is not on PATH", program)
		}
	}
	t.Parallel()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// read returns a file's text, which is empty if there is no such file.
func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if !errors.Is(err, os.ErrNotExist) {
		check(t, err)
	}
	return string(text)
}

// write makes a file that can also be run.
func write(t *testing.T, name, text string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(name), 0o755))
	check(t, os.WriteFile(name, []byte(text), 0o755))
}

// decode reads the YAML documents of one of the project's files.
func decode(t *testing.T, name string, documents ...any) {
	t.Helper()
	decoder := yaml.NewDecoder(strings.NewReader(read(t, filepath.Join(project, name))))
	for _, document := range documents {
		check(t, decoder.Decode(document))
	}
}

// plainEnv is an environment with nothing of this machine's git settings, proxies or CI.
func plainEnv() []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "CMP_ALLOWED_HOSTS=127.0.0.1", "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com", "GIT_ALLOW_PROTOCOL=file:http",
	}
}

// bash runs a script as both services do, and tells whether it succeeded.
func bash(t *testing.T, dir string, env []string, script string) (output string, passed bool) {
	t.Helper()
	command := exec.Command("bash", "--noprofile", "--norc", "-e", "-o", "pipefail", "-c", script)
	command.Dir, command.Env = dir, append(plainEnv(), env...)
	printed, err := command.CombinedOutput()
	if exited := new(exec.ExitError); !errors.As(err, &exited) {
		check(t, err)
	}
	return string(printed), err == nil
}

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	command := exec.Command("git", args...)
	command.Dir, command.Env = dir, plainEnv()
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("git %q: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func lacks(t *testing.T, text, part string) {
	t.Helper()
	if strings.Contains(text, part) {
		t.Errorf("%q should not be in:\n%s", part, text)
	}
}

// outcome is what a job leaves behind.
type outcome struct {
	t      *testing.T
	passed bool
	// summary is that of a job on GitHub, or the artifact on GitLab.
	log, summary string
}

// passes requires a green job whose log and summary have some texts.
func (o outcome) passes(parts ...string) outcome { o.t.Helper(); return o.is(true, parts) }

// fails requires a red one.
func (o outcome) fails(parts ...string) outcome { o.t.Helper(); return o.is(false, parts) }

func (o outcome) is(passed bool, parts []string) outcome {
	o.t.Helper()
	if o.passed != passed {
		o.t.Fatalf("passed = %v, want %v:\n%s\n%s", o.passed, passed, o.log, o.summary)
	}
	contains(o.t, o.log+o.summary, parts...)
	return o
}

func goEnv(t *testing.T, name string) string {
	t.Helper()
	value, err := exec.Command("go", "env", name).Output()
	check(t, err)
	return strings.TrimSpace(string(value))
}
