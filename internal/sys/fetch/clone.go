package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/argocdcmp/argocd-cmp/internal/sys/git"
)

const (
	// gitTimeout is kustomize's default.
	gitTimeout  = 27 * time.Second
	clonePrefix = "cmp-clone-"
)

// Checkout is a repository's files in a temporary directory.
type Checkout struct {
	// Dir has no links in its path, and no .git. Its files may be links to anywhere, so reads must be confined.
	Dir    string
	Commit string
	Remove func()
}

// Clone checks out a base's repository.
func (c *Client) Clone(ctx context.Context, base GitBase) (Checkout, error) {
	scratch, remove, err := newScratch(cmp.Or(c.env.Get("TMPDIR"), os.TempDir()))
	if err != nil {
		return Checkout{}, fmt.Errorf("git base %s: %w", base, err)
	}
	dir := filepath.Join(scratch, "tree")
	run := cloner{client: c, scratch: scratch, timeout: cmp.Or(base.Timeout, gitTimeout), submodules: base.Submodules}
	ref, commit := base.Ref, ""
	if base.Ranges {
		ref, err = run.resolveRange(ctx, base, dir)
	}
	if err == nil {
		commit, err = run.checkout(ctx, base.URL, cmp.Or(ref, "HEAD"), dir, 0)
	}
	if err != nil {
		remove()
		return Checkout{}, fmt.Errorf("git base %s: %w", base, err)
	}
	return Checkout{Dir: dir, Commit: commit, Remove: remove}, nil
}

// newScratch makes a directory that is locked while this process lives, and removes those whose process is gone.
func newScratch(temp string) (string, func(), error) {
	temp, err := filepath.Abs(temp)
	if err == nil {
		temp, err = filepath.EvalSymlinks(temp)
	}
	if err != nil {
		return "", nil, err
	}
	sweep(temp)
	dir, err := os.MkdirTemp(temp, clonePrefix)
	if err != nil {
		return "", nil, err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	// Where locks do not work, the sweep cannot take one either.
	_, _ = lock.TryLock()
	return dir, func() {
		lock.Close()
		os.RemoveAll(dir)
	}, nil
}

func sweep(temp string) {
	entries, _ := os.ReadDir(temp)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), clonePrefix) {
			continue
		}
		if info, err := entry.Info(); err != nil || time.Since(info.ModTime()) < abandonedAfter {
			continue
		}
		dir := filepath.Join(temp, entry.Name())
		lock := flock.New(filepath.Join(dir, "lock"))
		if free, _ := lock.TryLock(); free {
			lock.Close()
			os.RemoveAll(dir)
		}
	}
}

// cloner checks out one base and its submodules.
type cloner struct {
	client     *Client
	scratch    string
	timeout    time.Duration
	submodules bool
}

// checkout returns the commit that it checked out.
func (c cloner) checkout(ctx context.Context, address, ref, tree string, depth int) (string, error) {
	isSpecial := func(r rune) bool { return r <= ' ' || r == ':' || r == '*' }
	if strings.HasPrefix(ref, "-") || strings.ContainsFunc(ref, isSpecial) {
		return "", fmt.Errorf("%q is not a branch, tag or commit", ref)
	}
	if _, err := parseRemote(address); err != nil {
		return "", err
	}
	repo, err := c.newRepo(ctx, address, tree)
	if err != nil {
		return "", err
	}
	if err := c.client.fetch(ctx, repo, ref); err != nil {
		return "", err
	}
	if _, err := repo.run(ctx, "checkout", "--quiet", "--force", "--detach", "FETCH_HEAD"); err != nil {
		return "", err
	}
	if c.submodules {
		if err := c.checkoutSubmodules(ctx, repo, address, depth); err != nil {
			return "", err
		}
	}
	return git.Head(repo.dir), nil
}

// gitRepo is the scratch repository of one base or submodule.
type gitRepo struct {
	git       git.Runner
	dir, tree string
	// timeout bounds each command.
	timeout time.Duration
}

func (r gitRepo) run(ctx context.Context, args ...string) (string, error) {
	const advice = "add timeout=SECONDS to the base's query to allow more"
	tooSlow := fmt.Errorf("git %s did not finish in %s; %s", args[0], r.timeout, advice)
	ctx, cancel := context.WithTimeoutCause(ctx, r.timeout, tooSlow)
	defer cancel()
	output, err := r.git.Run(ctx, args...)
	if errors.Is(err, git.ErrNoProgram) {
		return "", errors.New("a remote base needs git, which is not on PATH")
	}
	return output, err
}

func (c cloner) newRepo(ctx context.Context, address, tree string) (gitRepo, error) {
	dir, err := os.MkdirTemp(c.scratch, "git-")
	if err = errors.Join(err, os.MkdirAll(tree, 0o700)); err != nil {
		return gitRepo{}, err
	}
	runner := git.Scratch(dir, tree, c.client.env).Setting("remote.origin.url", address)
	repo := gitRepo{git: runner, dir: dir, tree: tree, timeout: c.timeout}
	_, err = repo.run(ctx, "init", "--quiet", "--template=")
	return repo, err
}
