package git

import (
	"context"
	"os"
	"path"
	"path/filepath"
)

// Tree is a directory that holds the files of a revision, as Argo CD would check them out.
type Tree struct {
	Dir string
	// Lacking names the submodules that are empty in Dir, because the checkout does not have their commits.
	Lacking []string
}

// Export writes the files below the Runner's directory, as a commit has them, to a new directory in scratch.
// It touches neither the work tree nor the index.
func (r Runner) Export(ctx context.Context, commit, scratch string) (Tree, error) {
	dir, err := r.newTree(scratch)
	if err != nil {
		return Tree{}, err
	}
	lacking, err := r.write(ctx, commit, dir, scratch)
	return Tree{dir, lacking}, err
}

// newTree makes an empty directory with the name of the Runner's own, since that is an app's default name.
func (r Runner) newTree(scratch string) (string, error) {
	parent, err := os.MkdirTemp(scratch, "tree-")
	if err != nil {
		return "", err
	}
	dir := filepath.Join(parent, filepath.Base(r.dir))
	return dir, os.Mkdir(dir, 0o700)
}

// write checks a commit out into dir, with an index of its own. git archive would not do, because it obeys
// export-ignore.
func (r Runner) write(ctx context.Context, commit, dir, scratch string) (lacking []string, err error) {
	tree, err := r.Run(ctx, "rev-parse", "--verify", commit+":./")
	if err != nil {
		return nil, err
	}
	apart, err := r.apart(ctx, dir, scratch)
	if err != nil {
		return nil, err
	}
	if _, err := apart.Run(ctx, "read-tree", "--no-recurse-submodules", tree); err != nil {
		return nil, err
	}
	if _, err := apart.asOnLinux().Run(ctx, "checkout-index", "--all"); err != nil {
		return nil, err
	}
	if err := apart.fillLargeFiles(ctx); err != nil {
		return nil, err
	}
	submodules, err := Submodules(ctx, apart.Run)
	if err != nil {
		return nil, err
	}
	return r.fill(ctx, submodules, dir, scratch)
}

// apart returns a Runner for the same repository, with dir as its work tree and an empty index.
func (r Runner) apart(ctx context.Context, dir, scratch string) (Runner, error) {
	gitDir, err := r.Run(ctx, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return Runner{}, err
	}
	if scratch, err = os.MkdirTemp(scratch, "index-"); err != nil {
		return Runner{}, err
	}
	apart := Runner{dir, r.variables}.
		With("GIT_DIR="+gitDir, "GIT_WORK_TREE="+dir, "GIT_INDEX_FILE="+filepath.Join(scratch, "index")).
		Setting("core.sparseCheckout", "false").
		Setting("core.splitIndex", "false")
	return apart, os.MkdirAll(dir, 0o700)
}

// fill writes submodules into dir at their recorded commits. It takes them from the checkout's own clones of them,
// fetches nothing, and returns those that it had to leave empty.
func (r Runner) fill(ctx context.Context, submodules []Entry, dir, scratch string) (lacking []string, err error) {
	for _, submodule := range submodules {
		own, into := r.within(submodule.Path), filepath.Join(dir, submodule.Path)
		if err := os.MkdirAll(into, 0o700); err != nil {
			return nil, err
		}
		if _, absent := os.Stat(filepath.Join(own.dir, ".git")); absent != nil || !own.has(ctx, submodule.Commit) {
			lacking = append(lacking, submodule.Path)
			continue
		}
		below, err := own.write(ctx, submodule.Commit, into, scratch)
		if err != nil {
			return nil, err
		}
		for _, name := range below {
			lacking = append(lacking, path.Join(submodule.Path, name))
		}
	}
	return lacking, nil
}

// within returns a Runner for the repository of a submodule.
func (r Runner) within(submodule string) Runner {
	return Runner{filepath.Join(r.dir, submodule), r.variables}.withoutRepository()
}

func (r Runner) has(ctx context.Context, commit string) bool {
	_, err := r.Commit(ctx, commit)
	return err == nil
}
