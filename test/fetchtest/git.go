package fetchtest

import (
	"fmt"
	"io"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// GitRemote serves repositories through git http-backend.
type GitRemote struct {
	*Server
	// Root holds the repositories.
	Root string
	t    testing.TB
}

// NewGitRemote starts with no repository.
func NewGitRemote(t testing.TB, options Options) GitRemote {
	t.Helper()
	git, err := exec.LookPath("git")
	if err != nil {
		t.Skip("git is not installed")
	}
	root := t.TempDir()
	return GitRemote{t: t, Root: root, Server: NewServer(t, options, &cgi.Handler{
		Path: git, Args: []string{"http-backend"}, Stderr: io.Discard,
		Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"},
	})}
}

// Git runs git in a repository, such as org/app.git, which it makes if need be.
func (g GitRemote) Git(repository string, args ...string) string {
	g.t.Helper()
	dir := filepath.Join(g.Root, repository)
	if _, err := os.Stat(dir); err != nil && os.MkdirAll(dir, 0o755) == nil {
		g.Git(repository, "init", "--template=", "--initial-branch=main")
	}
	identity := []string{"-c", "user.name=test", "-c", "user.email=test@example.com"}
	command := exec.Command("git", append(identity, args...)...)
	command.Dir, command.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	output, err := command.CombinedOutput()
	if err != nil {
		g.t.Fatalf("git %v: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

// Commit adds files to a repository and returns the commit's name.
func (g GitRemote) Commit(repository string, files map[string]string) string {
	g.t.Helper()
	g.Git(repository, "version")
	for name, text := range files {
		WriteFile(g.t, filepath.Join(g.Root, repository, name), text)
		g.Git(repository, "add", name)
	}
	g.Git(repository, "commit", "--message=change")
	return g.Git(repository, "rev-parse", "HEAD")
}

// Submodule commits a repository's one submodule, at sub.
func (g GitRemote) Submodule(repository, url, commit string) string {
	g.t.Helper()
	g.Git(repository, "update-index", "--add", "--cacheinfo", "160000,"+commit+",sub")
	modules := fmt.Sprintf("[submodule \"a.b\"]\n\tpath = sub\n\turl = %s\n", url)
	return g.Commit(repository, map[string]string{".gitmodules": modules})
}

// ArgoGitCredentials are the variables that Argo CD sets under provideGitCreds, for an app whose source is sourceURL.
// Like the real one, the askpass program answers whichever host asks.
func ArgoGitCredentials(t testing.TB, sourceURL string) []string {
	t.Helper()
	askpass := WriteFile(t, filepath.Join(t.TempDir(), "askpass"), fmt.Sprintf(`#!/bin/sh
test "$ARGOCD_GIT_ASKPASS_NONCE" = nonce || exit 1
case "$1" in Username*) echo %s ;; *) echo %s ;; esac
`, Username, Password))
	return []string{"ARGOCD_APP_SOURCE_REPO_URL=" + sourceURL, "GIT_ASKPASS=" + askpass, "ARGOCD_GIT_ASKPASS_NONCE=nonce"}
}
