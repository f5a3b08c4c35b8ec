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

// Copy is the files of a revision.
type Copy struct {
	Dir string
	// Unfilled are the directories of the submodules whose commit the checkout does not have.
	Unfilled []string
}

// Copy writes the files below the Runner's directory, as of ref, to a new directory in scratch. It touches neither
// the work tree nor the index. The copy has the directory's own name, since that is an app's default name.
func (r Runner) Copy(ctx context.Context, ref, scratch string) (Copy, error) {
	commit, err := r.Commit(ctx, ref)
	if err != nil {
		return Copy{}, err
	}
	if scratch, err = os.MkdirTemp(scratch, ""); err != nil {
		return Copy{}, err
	}
	dir := filepath.Join(scratch, "tree", filepath.Base(r.dir))
	unfilled, err := r.write(ctx, commit, dir, scratch)
	return Copy{dir, unfilled}, err
}

// write checks a commit out into dir, with an index of its own. git archive would not do, because it obeys
// export-ignore.
func (r Runner) write(ctx context.Context, commit, dir, scratch string) (unfilled []string, err error) {
	gitDir, err := r.Run(ctx, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return nil, err
	}
	tree, err := r.Run(ctx, "rev-parse", "--verify", commit+":./")
	if err != nil {
		return nil, err
	}
	if scratch, err = os.MkdirTemp(scratch, ""); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	apart := Runner{dir, r.variables}.
		With("GIT_DIR="+gitDir, "GIT_WORK_TREE="+dir, "GIT_INDEX_FILE="+filepath.Join(scratch, "index")).
		Setting("core.sparseCheckout", "false").
		Setting("core.splitIndex", "false")
	if _, err := apart.Run(ctx, "read-tree", "--no-recurse-submodules", tree); err != nil {
		return nil, err
	}
	if _, err := apart.Run(ctx, "checkout-index", "--all"); err != nil {
		return nil, err
	}
	// The copy answers with the same remotes and commit, so that a change of revision alone changes no object.
	if err := os.WriteFile(filepath.Join(dir, ".git"), []byte("gitdir: "+gitDir+"\n"), 0o600); err != nil {
		return nil, err
	}
	return r.fillSubmodules(ctx, apart, scratch)
}
