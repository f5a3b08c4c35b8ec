// Package revision copies a repository's files as of a git revision, and touches neither its work tree nor its index.
package revision

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Git runs git.
type Git struct {
	Environ []string
	// Offline keeps git from fetching what a partial clone or LFS lacks.
	Offline bool
}

// Copy writes the files below root, as of ref, to a new directory in scratch, and returns that directory.
// It has root's own name, since an app's default name is its directory's.
// git archive would not do: it obeys export-ignore.
func (g Git) Copy(ctx context.Context, root, ref, scratch string) (string, error) {
	gitDir, err := g.run(ctx, root, nil, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return "", err
	}
	commit, err := g.run(ctx, root, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("git knows no commit %q here; a shallow clone must fetch it first", ref)
	}
	tree, err := g.run(ctx, root, nil, "rev-parse", "--verify", commit+":./")
	if err != nil {
		return "", err
	}
	if scratch, err = os.MkdirTemp(scratch, ""); err != nil {
		return "", err
	}
	dir := filepath.Join(scratch, "tree", filepath.Base(root))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	apart := []string{"GIT_DIR=" + gitDir, "GIT_WORK_TREE=" + dir, "GIT_INDEX_FILE=" + filepath.Join(scratch, "index")}
	for _, args := range [][]string{{"read-tree", tree}, {"checkout-index", "--all"}} {
		plain := []string{"-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull}
		if _, err := g.run(ctx, dir, apart, append(plain, args...)...); err != nil {
			return "", err
		}
	}
	// The copy answers with the same remotes and commit, so that a change of revision alone changes no object.
	return dir, os.WriteFile(filepath.Join(dir, ".git"), []byte("gitdir: "+gitDir+"\n"), 0o600)
}

func (g Git) run(ctx context.Context, dir string, environ []string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir, command.Env = dir, slices.Concat(g.Environ, environ)
	if g.Offline {
		command.Env = append(command.Env, "GIT_ALLOW_PROTOCOL=none", "GIT_LFS_SKIP_SMUDGE=1")
	}
	var stderr bytes.Buffer
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("git: %s", cmp.Or(strings.TrimSpace(stderr.String()), err.Error()))
	}
	return strings.TrimSuffix(string(output), "\n"), nil
}
