package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Commit returns the commit that a branch, tag or other revision names.
func (r Runner) Commit(ctx context.Context, ref string) (string, error) {
	commit, err := r.Run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil && ctx.Err() == nil && !errors.Is(err, ErrNoProgram) {
		return "", fmt.Errorf("git knows no commit %q here; a shallow clone must fetch it first", ref)
	}
	return commit, err
}

// Copy writes the files below the Runner's directory, as of ref, to a new directory in scratch, and returns that.
// It touches neither the work tree nor the index. The copy has the directory's own name, since that is an app's
// default name. git archive would not do, because it obeys export-ignore.
func (r Runner) Copy(ctx context.Context, ref, scratch string) (string, error) {
	gitDir, err := r.Run(ctx, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return "", err
	}
	commit, err := r.Commit(ctx, ref)
	if err != nil {
		return "", err
	}
	tree, err := r.Run(ctx, "rev-parse", "--verify", commit+":./")
	if err != nil {
		return "", err
	}
	if scratch, err = os.MkdirTemp(scratch, ""); err != nil {
		return "", err
	}
	dir := filepath.Join(scratch, "tree", filepath.Base(r.dir))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	apart := Runner{dir, r.variables}.
		With("GIT_DIR="+gitDir, "GIT_WORK_TREE="+dir, "GIT_INDEX_FILE="+filepath.Join(scratch, "index")).
		Setting("core.sparseCheckout", "false").
		Setting("core.splitIndex", "false")
	if _, err := apart.Run(ctx, "read-tree", tree); err != nil {
		return "", err
	}
	if _, err := apart.Run(ctx, "checkout-index", "--all"); err != nil {
		return "", err
	}
	// The copy answers with the same remotes and commit, so that a change of revision alone changes no object.
	return dir, os.WriteFile(filepath.Join(dir, ".git"), []byte("gitdir: "+gitDir+"\n"), 0o600)
}
