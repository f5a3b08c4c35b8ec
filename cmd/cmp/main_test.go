package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// binary is the product, built once for all tests. It is alone in its directory.
var binary string

func TestMain(m *testing.M) {
	if os.Getenv(fatalAnswer) != "" {
		runWithMortalWorkers()
	}
	dir, err := os.MkdirTemp("", "cmp-test-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "cmp")
	if output, err := exec.Command("go", "build", "-o", binary, ".").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, output))
	}
	m.Run()
}

// TestScripts runs testdata/script. PATH holds the product alone, so it cannot lean on another program;
// a script that needs git sets PATH=$PATH_WITH_GIT. $EXAMPLES is testdata/examples.
func TestScripts(t *testing.T) {
	examples, err := filepath.Abs("../../testdata/examples")
	if err != nil {
		t.Fatal(err)
	}
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "../../testdata/script",
		RequireExplicitExec: true,
		UpdateScripts:       os.Getenv("UPDATE") != "",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", filepath.Dir(binary))
			env.Setenv("PATH_WITH_GIT", filepath.Dir(binary)+string(filepath.ListSeparator)+filepath.Dir(git))
			env.Setenv("EXAMPLES", examples)
			// An Application's repoURL is fetched, and no test may reach beyond this machine.
			env.Setenv("CMP_ALLOWED_HOSTS", "127.0.0.1")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits runs a command and requires its status, as in `exits 3 cmp generate`.
// A failed generate must leave stdout empty, whatever else the script checks.
func exits(ts *testscript.TestScript, negated bool, args []string) {
	want, err := strconv.Atoi(args[0])
	if err != nil || negated {
		ts.Fatalf("usage: exits STATUS COMMAND...")
	}
	got := 0
	var exited *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exited) {
		got = exited.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != want {
		ts.Fatalf("exit status %d, want %d", got, want)
	}
	if got != 0 && len(args) > 2 && args[2] == "generate" && ts.ReadFile("stdout") != "" {
		ts.Fatalf("a failed render printed to stdout")
	}
}
