package fetch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// gitRepo runs git on one repository. Its methods that change the environment return a copy.
type gitRepo struct {
	dir, tree string
	env       environ
	timeout   time.Duration
}

func newGitRepo(env environ, dir, tree string, timeout time.Duration) gitRepo {
	// Inside a git hook the first of these point at the user's own repository. Traces would print credentials.
	env = env.without("GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_COMMON_DIR",
		"GIT_NAMESPACE", "GIT_SHALLOW_FILE", "GIT_QUARANTINE_PATH", "GIT_CONFIG", "GIT_TRACE*", "GIT_CURL_VERBOSE")
	return gitRepo{dir: dir, tree: tree, env: env, timeout: timeout}.
		set("GIT_DIR="+dir, "GIT_WORK_TREE="+tree, "LC_ALL=C", "GIT_ALLOW_PROTOCOL=none").
		set("GIT_TERMINAL_PROMPT=0", "SSH_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never").
		// git-lfs would download during checkout, past the host rules.
		set("GIT_LFS_SKIP_SMUDGE=1").
		with("core.hooksPath", os.DevNull).with("core.fsmonitor", "false").with("core.autocrlf", "false").
		with("gc.auto", "0").with("maintenance.auto", "false")
}

func (r gitRepo) set(variables ...string) gitRepo {
	r.env = slices.Concat(r.env, variables)
	return r
}

// with adds a git setting by way of the environment, because any user can read a command line.
func (r gitRepo) with(key, value string) gitRepo {
	n, _ := strconv.Atoi(r.env.get("GIT_CONFIG_COUNT"))
	r.env = r.env.without("GIT_CONFIG_COUNT")
	return r.set(fmt.Sprint("GIT_CONFIG_COUNT=", n+1), fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", n, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, value))
}

func (r gitRepo) run(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, r.timeout,
		fmt.Errorf("git %s did not finish in %s; add timeout=SECONDS to the base's query to allow more", args[0], r.timeout))
	defer cancel()
	var stdout bytes.Buffer
	var stderr tail
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir, command.Env, command.Stdout, command.Stderr = r.tree, r.env, &stdout, &stderr
	command.WaitDelay = time.Second
	switch err := runIsolated(command); {
	// A shared ssh connection outlives git and keeps its stderr open.
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return stdout.String(), nil
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("a remote base needs git, which is not on PATH")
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
		// A URL that lost its start would not be redacted.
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
	return Redact(strings.Join(words, " "))
}
