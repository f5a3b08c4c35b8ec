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

	"github.com/Masterminds/semver/v3"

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
}

// Clone checks out a base's repository.
func (c *Client) Clone(ctx context.Context, base GitBase) (Checkout, error) {
	key := fmt.Sprintf("%#v", []any{"clone", base.URL, base.Ref, base.Ranges, base.TagPrefix, base.Submodules})
	// A base that allows more time tries again.
	clone, err := once(ctx, c.guard(), []any{key, base.Timeout}, func() (Checkout, error) {
		dir, err := c.store.Dir(key, func(dir string) error {
			return limitSize(ctx, dir, c.maxClone, func(ctx context.Context) error { return c.cloneInto(ctx, base, dir) })
		})
		if err != nil {
			return Checkout{}, err
		}
		commit, err := os.ReadFile(filepath.Join(dir, "commit"))
		return Checkout{Dir: filepath.Join(dir, "tree"), Commit: string(commit), Label: redact.URL(base.URL) + "//"}, err
	})
	if err != nil {
		return Checkout{}, fmt.Errorf("git base %s: %w", base, err)
	}
	return clone, nil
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
	// Only the user's insteadOf settings may lead to the disk. A repository's own settings may name a mirror.
	switch to, err := parseRemote(mirrored); {
	case err != nil:
		return gitRepo{}, err
	case to.scheme == "file" && mirrored != address:
		return gitRepo{}, errors.New("a mirror may not be a path on this machine")
	case to.scheme == "file":
		return gitRepo{}, errors.New("a repository may not name another on this machine's disk")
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

// isTagRange tells whether Argo CD takes a git revision for a range of versions. To it, unlike Helm, 1.2 is a tag.
func isTagRange(revision string) bool {
	_, noVersion := semver.NewVersion(revision)
	_, noRange := semver.NewConstraint(revision)
	return noVersion != nil && noRange == nil
}

// HighestTag returns the highest of some tags in a range of versions.
func HighestTag(tags []string, prefix, revision string) (string, error) {
	if !isTagRange(revision) {
		return "", errors.New("the revision is no range")
	}
	var releases []release
	for _, tag := range tags {
		if version, found := strings.CutPrefix(tag, prefix); found {
			releases = append(releases, release{Version: version})
		}
	}
	highest, err := choose(releases, revision)
	return prefix + highest.Version, err
}

// resolveRange returns the highest tag in a base's range of versions. If the revision is no range, or no tag lies in
// it, it is returned as it is: a branch may be named 1.x.
func (c cloner) resolveRange(ctx context.Context, base GitBase, tree string) (string, error) {
	if !isTagRange(base.Ref) {
		return base.TagPrefix + base.Ref, nil
	}
	repo, err := c.newRepo(ctx, base.URL, tree)
	if err != nil {
		return "", err
	}
	// git fails where a repository has no tag, so that counts only if the revision cannot be a branch.
	failure := c.client.fetch(ctx, repo, "refs/tags/*:refs/tags/*")
	if errors.Is(failure, ErrUnavailable) || errors.Is(failure, ErrForbidden) {
		return "", failure
	}
	listed, err := repo.run(ctx, "tag", "--list")
	if err != nil {
		return "", err
	}
	switch tag, err := HighestTag(strings.Fields(listed), base.TagPrefix, base.Ref); {
	case err == nil:
		return "refs/tags/" + tag, nil
	case strings.ContainsAny(base.Ref, "*<>=^~ "):
		return "", cmp.Or(failure, err)
	}
	return base.Ref, nil
}
