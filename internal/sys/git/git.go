// Package git is the one way to git.
//
// Revision and Remotes read a checkout's own files, so a plain render needs no git program and does not pay for
// starting one. Everything else runs the program through a Runner.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/argocdcmp/argocd-cmp/internal/sys/environ"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
)

// ErrNoProgram is the error of a Runner where git is not installed.
var ErrNoProgram = errors.New("git is not on PATH")

// Runner runs git in one directory. It runs no hook, and prompts for nothing. Its methods return a changed copy.
type Runner struct {
	dir       string
	variables environ.List
}

// In returns a Runner for the user's checkout that holds dir, with the user's variables and settings.
func In(dir string, variables []string) Runner {
	// Traces would print credentials.
	return Runner{dir, variables}.
		Without("GIT_TRACE*", "GIT_CURL_VERBOSE").
		With("LC_ALL=C", "GIT_TERMINAL_PROMPT=0", "SSH_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never").
		Setting("core.hooksPath", os.DevNull).
		Setting("core.fsmonitor", "false").
		Setting("gc.auto", "0").
		Setting("maintenance.auto", "false")
}

// Scratch returns an offline Runner for a repository of our own, which has its files in tree and the rest in gitDir.
func Scratch(gitDir, tree string, variables []string) Runner {
	return In(tree, variables).
		withoutRepository().
		With("GIT_DIR="+gitDir, "GIT_WORK_TREE="+tree).
		Setting("core.autocrlf", "false").
		Offline()
}

// withoutRepository removes the variables that point at the user's own repository inside a git hook.
func (r Runner) withoutRepository() Runner {
	return r.Without("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_NAMESPACE", "GIT_CONFIG").
		Without("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_SHALLOW_FILE", "GIT_QUARANTINE_PATH")
}

// Offline keeps git from fetching anything, such as what a partial clone or Git LFS lacks.
func (r Runner) Offline() Runner { return r.With("GIT_ALLOW_PROTOCOL=none", "GIT_LFS_SKIP_SMUDGE=1") }

// With adds variables of the form NAME=VALUE.
func (r Runner) With(variables ...string) Runner {
	return Runner{r.dir, r.variables.With(variables...)}
}

// Without removes the named variables. A name that ends in * is a prefix.
func (r Runner) Without(names ...string) Runner { return Runner{r.dir, r.variables.Without(names...)} }

// Setting adds one of git's settings. It goes by way of the environment, because any user can read a command line.
func (r Runner) Setting(key, value string) Runner {
	n, _ := strconv.Atoi(r.variables.Get("GIT_CONFIG_COUNT"))
	return r.Without("GIT_CONFIG_COUNT").With(
		fmt.Sprint("GIT_CONFIG_COUNT=", n+1),
		fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", n, key),
		fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, value),
	)
}

// Run returns what git printed, less the last newline. An error is one line and holds no credential.
// When ctx ends, or this process does, git and its helpers are killed.
func (r Runner) Run(ctx context.Context, args ...string) (string, error) {
	var stdout bytes.Buffer
	var stderr tail
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir, command.Env = r.dir, r.variables
	command.Stdout, command.Stderr = &stdout, &stderr
	command.WaitDelay = time.Second
	switch err := runIsolated(command); {
	// A shared ssh connection outlives git and keeps its stderr open.
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return strings.TrimSuffix(stdout.String(), "\n"), nil
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case errors.Is(err, exec.ErrNotFound):
		return "", ErrNoProgram
	case stderr.String() == "":
		return "", fmt.Errorf("git %s: %w", args[0], err)
	}
	return "", fmt.Errorf("git %s: %s", args[0], stderr.String())
}

// tail keeps the end of git's stderr.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	const keep = 4 << 10
	if *t = append(*t, p...); len(*t) > keep {
		// The first line goes whole, since a URL that lost its start would not be redacted.
		_, *t, _ = bytes.Cut((*t)[len(*t)-keep:], []byte("\n"))
	}
	return len(p), nil
}

// String is one line. It leaves out what the server wrote, which may echo a credential.
func (t *tail) String() string {
	var words []string
	for line := range strings.Lines(string(*t)) {
		if !strings.HasPrefix(line, "remote:") {
			words = append(words, strings.Fields(strings.TrimPrefix(line, "fatal: "))...)
		}
	}
	return redact.URLs(strings.Join(words, " "))
}
