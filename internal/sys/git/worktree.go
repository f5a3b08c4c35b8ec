package git

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/argocdcmp/argocd-cmp/internal/sys/parallel"
)

// Tracks tells whether git is there, and has the Runner's directory in a work tree that does not ignore it.
func (r Runner) Tracks(ctx context.Context) bool {
	inside, _ := r.Run(ctx, "rev-parse", "--is-inside-work-tree", "--show-prefix")
	prefix, isInside := strings.CutPrefix(inside, "true\n")
	if !isInside || prefix == "" {
		return isInside
	}
	ignored, _ := r.Run(ctx, "check-ignore", ".")
	return ignored == ""
}

// WorkTree returns the files that a commit of the whole work tree would hold: nothing that git ignores, no empty
// directory, what a sparse checkout leaves out, each submodule at its recorded commit, and the line ends of Argo CD's
// checkout. That is the Runner's own directory if the disk holds just that, and otherwise a copy in scratch.
func (r Runner) WorkTree(ctx context.Context, scratch string) (Tree, error) {
	entries, err := index(ctx, r.Run)
	if err != nil {
		return Tree{}, err
	}
	strays, err := r.Run(ctx, "ls-files", "--others", "--directory", "--deleted", "-z")
	if err != nil {
		return Tree{}, err
	}
	var files, sparse []string
	var submodules []Entry
	for _, entry := range entries {
		switch {
		case entry.isSubmodule():
			submodules = append(submodules, entry)
		case entry.isSparse:
			sparse = append(sparse, entry.Path)
		default:
			files = append(files, entry.Path)
		}
	}
	convertible, err := r.convertible(ctx)
	if err != nil {
		return Tree{}, err
	}
	if strays == "" && len(sparse)+len(submodules)+len(convertible) == 0 {
		return Tree{Dir: r.dir}, nil
	}

	untracked, err := r.Run(ctx, "ls-files", "--others", "--exclude-standard", "-z")
	if err != nil {
		return Tree{}, err
	}
	dir, err := r.newTree(scratch)
	if err != nil {
		return Tree{}, err
	}
	if err := r.copyInto(dir, slices.Concat(files, names(untracked), sparse)); err != nil {
		return Tree{}, err
	}
	if err := r.fillSparse(ctx, dir, sparse); err != nil {
		return Tree{}, err
	}
	if err := r.convert(ctx, dir, scratch, convertible); err != nil {
		return Tree{}, err
	}
	lacking, err := r.fill(ctx, submodules, dir, scratch)
	return Tree{dir, lacking}, err
}

// fillSparse writes files as the index has them, unless the disk has them after all.
func (r Runner) fillSparse(ctx context.Context, dir string, sparse []string) error {
	if len(sparse) == 0 {
		return nil
	}
	// git puts its own place in the repository before each name.
	within, err := r.Run(ctx, "rev-parse", "--show-prefix")
	if err != nil {
		return err
	}
	staged := filepath.Join(filepath.Dir(dir), "sparse-"+filepath.Base(dir))
	for some := range slices.Chunk(sparse, 500) {
		args := []string{"checkout-index", "--ignore-skip-worktree-bits", "--prefix=" + staged + "/", "--"}
		if _, err := r.asOnLinux().Run(ctx, append(args, some...)...); err != nil {
			return err
		}
	}
	return Runner{dir: filepath.Join(staged, within)}.copyInto(dir, sparse)
}

// Untracked lists the files on the disk that match git's pathspecs and that the index lacks, ignored ones too.
func (r Runner) Untracked(ctx context.Context, pathspecs ...string) ([]string, error) {
	listing, err := r.Run(ctx, append([]string{"ls-files", "--others", "-z", "--"}, pathspecs...)...)
	return names(listing), err
}

// Ignored lists the files that match git's pathspecs and that git ignores.
func (r Runner) Ignored(ctx context.Context, pathspecs ...string) ([]string, error) {
	if len(pathspecs) == 0 {
		return nil, nil
	}
	args := []string{"ls-files", "--others", "--ignored", "--exclude-standard", "-z", "--"}
	listing, err := r.Run(ctx, append(args, pathspecs...)...)
	return names(listing), err
}

// Lend copies files from the disk into a tree that lacks them.
func (r Runner) Lend(tree Tree, files []string) error {
	return r.copyInto(tree.Dir, files)
}

// copyInto copies files and links. It passes over a name that is gone from the disk, or that dir has already.
func (r Runner) copyInto(dir string, files []string) error {
	from, err := os.OpenRoot(r.dir)
	if err != nil {
		return err
	}
	defer from.Close()
	into, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer into.Close()
	_, err = parallel.Map(files, func(name string) (none struct{}, err error) {
		err = copyFile(from, into, name)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrExist) || errors.Is(err, syscall.ENOTDIR) {
			return none, nil
		}
		return none, err
	})
	return err
}

func copyFile(from, into *os.Root, name string) error {
	// To git, a file is gone once a link has taken the place of its directory.
	parent := filepath.Join(from.Name(), filepath.Dir(name))
	if resolved, _ := filepath.EvalSymlinks(parent); resolved != parent || strings.HasSuffix(name, "/") {
		return nil
	}
	info, err := from.Lstat(name)
	if err != nil || info.Mode().Type()&^fs.ModeSymlink != 0 {
		return err
	}
	if err := into.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		target, err := from.Readlink(name)
		if err != nil {
			return err
		}
		return into.Symlink(target, name)
	}
	source, err := from.Open(name)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := into.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return errors.Join(err, copied.Close())
}
