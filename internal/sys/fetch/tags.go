package fetch

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/Masterminds/semver/v3"
)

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
	// git fails where a repository has no tag, so the fault counts only if the revision cannot be a branch.
	fault := c.client.fetch(ctx, repo, "refs/tags/*:refs/tags/*")
	if errors.Is(fault, ErrUnavailable) || errors.Is(fault, ErrForbidden) {
		return "", fault
	}
	listed, err := repo.run(ctx, "tag", "--list")
	if err != nil {
		return "", err
	}
	switch tag, err := HighestTag(strings.Fields(listed), base.TagPrefix, base.Ref); {
	case err == nil:
		return "refs/tags/" + tag, nil
	case strings.ContainsAny(base.Ref, "*<>=^~ "):
		return "", cmp.Or(fault, err)
	}
	return base.Ref, nil
}
