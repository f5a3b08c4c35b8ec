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

	"github.com/argocdcmp/argocd-cmp/internal/sys/git"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
)

// gitTimeout is kustomize's default.
const gitTimeout = 27 * time.Second

// Checkout is a repository's or a chart's files, which last as long as the Client's store.
type Checkout struct {
	// Dir has no links in its path, and no .git. Its files may be links to anywhere, so reads must be confined.
	Dir string
	// Commit is a chart's version.
	Commit string
	// Label stands before the names of the files in messages.
	Label string
	// Warning is that of a chart's Archive.
	Warning string
}

// Clone checks out a base's repository.
func (c *Client) Clone(ctx context.Context, base GitBase) (Checkout, error) {
	key := fmt.Sprintf("%#v", []any{"clone", base.URL, base.Ref, base.Ranges, base.TagPrefix, base.Submodules})
	// A base that allows more time tries again.
	dir, err := c.guard().once(ctx, []any{key, base.Timeout}, func() ([]byte, error) {
		dir, err := c.store.Dir(key, func(dir string) error { return c.cloneInto(ctx, base, dir) })
		return []byte(dir), err
	})
	var commit []byte
	if err == nil {
		commit, err = os.ReadFile(filepath.Join(string(dir), "commit"))
	}
	if err != nil {
		return Checkout{}, fmt.Errorf("git base %s: %w", base, err)
	}
	tree := filepath.Join(string(dir), "tree")
	return Checkout{Dir: tree, Commit: string(commit), Label: redact.URL(base.URL) + "//"}, nil
}

// cloneInto puts the files in dir/tree, and the name of their commit in dir/commit.
func (c *Client) cloneInto(ctx context.Context, base GitBase, dir string) (err error) {
	run := cloner{client: c, scratch: dir, timeout: cmp.Or(base.Timeout, gitTimeout), submodules: base.Submodules}
	ref, tree := base.Ref, filepath.Join(dir, "tree")
	if base.Ranges {
		if ref, err = run.resolveRange(ctx, base, tree); err != nil {
			return err
		}
	}
	commit, err := run.checkout(ctx, base.URL, cmp.Or(ref, "HEAD"), tree, 0)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "commit"), []byte(commit), 0o600)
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
	tooSlow := unavailable(fmt.Errorf("git %s did not finish in %s; %s", args[0], r.timeout, advice))
	ctx, cancel := context.WithTimeoutCause(ctx, r.timeout, tooSlow)
	defer cancel()
	output, err := r.git.Run(ctx, args...)
	if errors.Is(err, git.ErrNoProgram) {
		return "", errors.New("a remote base needs git, which is not on PATH")
	}
	return output, err
}

func (c cloner) newRepo(ctx context.Context, address, tree string) (gitRepo, error) {
	mirrored := c.client.mirrors.apply(address)
	if to, err := parseRemote(mirrored); err != nil {
		return gitRepo{}, err
	} else if to.scheme == "file" && mirrored != address {
		// A repository's own settings may name a mirror.
		return gitRepo{}, errors.New("a mirror may not be a path on this machine")
	}
	dir, err := os.MkdirTemp(c.scratch, "git-")
	if err = errors.Join(err, os.MkdirAll(tree, 0o700)); err != nil {
		return gitRepo{}, err
	}
	runner := git.Scratch(dir, tree, c.client.env).Setting("remote.origin.url", mirrored)
	repo := gitRepo{git: runner, dir: dir, tree: tree, timeout: c.timeout}
	_, err = repo.run(ctx, "init", "--quiet", "--template=")
	return repo, err
}
