package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

// Commit returns the commit that a branch, tag or other revision names.
func (r Runner) Commit(ctx context.Context, ref string) (string, error) {
	commit, err := r.Run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	// Any other error has git's own reason, such as a checkout that belongs to another user.
	if _, isQuiet := errors.AsType[*exec.ExitError](err); isQuiet {
		if r.FullName(ctx, "origin/"+ref) != "" {
			return "", fmt.Errorf("git knows no commit %q here; did you mean origin/%[1]s?", ref)
		}
		return "", fmt.Errorf("git knows no commit %q here; name another, or fetch it first", ref)
	}
	return commit, err
}

// MergeBase returns the commit at which HEAD left a revision. What that revision has gained since is no part of
// the change. In the middle of a merge, the work tree has the other side's commits too.
func (r Runner) MergeBase(ctx context.Context, ref string) (string, error) {
	commit, err := r.Commit(ctx, ref)
	if err != nil {
		return "", err
	}
	heads := []string{"merge-base", commit, "HEAD"}
	if merged, err := r.Commit(ctx, "MERGE_HEAD"); err == nil {
		heads = append(heads, merged)
	}
	base, err := r.Run(ctx, heads...)
	if err == nil || ctx.Err() != nil {
		return base, err
	}
	if shallow, _ := r.Run(ctx, "rev-parse", "--is-shallow-repository"); shallow == "true" {
		return "", fmt.Errorf("this shallow clone does not reach the commit at which HEAD left %s; "+
			"run `git fetch --unshallow`, or clone with the whole history", ref)
	}
	return "", fmt.Errorf("HEAD and %s have no commit in common", ref)
}

// Changed lists the files of the work tree that differ from a commit's, new ones included.
func (r Runner) Changed(ctx context.Context, commit string) ([]string, error) {
	tracked, err := r.With("GIT_OPTIONAL_LOCKS=0").Setting("diff.autoRefreshIndex", "true").
		Run(ctx, "diff", "--name-only", "--no-renames", "--relative", "-z", commit, "--")
	if err != nil {
		return nil, err
	}
	untracked, err := r.Run(ctx, "ls-files", "--others", "--exclude-standard", "-z")
	return slices.Concat(names(tracked), names(untracked)), err
}

// FileAt returns the text of a file in a commit, which is empty if the commit lacks it.
func (r Runner) FileAt(ctx context.Context, commit, name string) string {
	text, _ := r.Run(ctx, "cat-file", "blob", commit+":./"+name)
	return text
}

// FullName returns the name of the branch or tag that a revision is, such as refs/heads/main. It is empty for any
// other revision, such as HEAD^.
func (r Runner) FullName(ctx context.Context, ref string) string {
	name, _ := r.Run(ctx, "rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", ref)
	return name
}

// branch returns the name that a local or a remote-tracking branch has in its repository, or "".
func (r Runner) branch(ctx context.Context, ref string) string {
	name := r.FullName(ctx, ref)
	if tracking, found := strings.CutPrefix(name, "refs/remotes/"); found {
		_, name, _ = strings.Cut(tracking, "/")
		return name
	}
	if name, found := strings.CutPrefix(name, "refs/heads/"); found {
		return name
	}
	return ""
}

// Branches returns the branches that the work tree stands for: the default branch, and the one that the change
// since base is for. base may be empty. Without a remote's word, main and master both count as the default.
func (r Runner) Branches(ctx context.Context, base string) []string {
	branches := []string{"main", "master"}
	if standard := r.branch(ctx, "refs/remotes/origin/HEAD"); standard != "" {
		branches = []string{standard}
	}
	// CI checks out no branch, and names the one that a pull request or a push is for in a variable.
	inCI := r.variables.Get("GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "CI_COMMIT_BRANCH")
	target := cmp.Or(r.branch(ctx, base), inCI, r.branch(ctx, "HEAD"))
	if target != "" && !slices.Contains(branches, target) {
		branches = append(branches, target)
	}
	return branches
}

// Pinned returns the commit that a source's targetRevision names in this clone, or "" if the clone lacks it.
// What the remote was last seen to have comes before a local branch, which Argo CD cannot see.
func (r Runner) Pinned(ctx context.Context, remote, revision string) string {
	// Argo CD takes names and commits, and none of git's expressions.
	if strings.ContainsAny(revision, "~^:@*") {
		return ""
	}
	for _, ref := range []string{"refs/remotes/" + remote + "/" + strings.TrimPrefix(revision, "refs/heads/"), revision} {
		if commit, err := r.Commit(ctx, ref); err == nil {
			return commit
		}
	}
	return ""
}

// Tags lists the clone's tags.
func (r Runner) Tags(ctx context.Context) []string {
	listed, _ := r.Run(ctx, "tag", "--list") // A clone whose tags cannot be listed has none to offer.
	return strings.Fields(listed)
}
