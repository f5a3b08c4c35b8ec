package argocd

import (
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/sys/git"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
)

// checkout returns the directory that stands for a repository. In order: the one that Repos names; the local
// checkout if one of its remotes is that repository; the local checkout if no other source could be it.
func (r Replay) checkout(repoURL string, sources []appSource) (string, error) {
	if dir, ok := r.mapped(repoURL); ok {
		return dir, nil
	}
	if r.Root != "" {
		remotes := slices.Collect(maps.Values(git.Remotes(r.Root)))
		isRemote := func(candidate string) bool {
			return slices.ContainsFunc(remotes, func(remote string) bool { return hostAndPath(remote) == hostAndPath(candidate) })
		}
		isRival := func(other appSource) bool {
			if other.Chart != "" || hostAndPath(other.RepoURL) == hostAndPath(repoURL) {
				return false
			}
			dir, ok := r.mapped(other.RepoURL)
			return !ok || isRemote(other.RepoURL) || sameDir(dir, r.Root)
		}
		if isRemote(repoURL) || !slices.ContainsFunc(sources, isRival) {
			return r.Root, nil
		}
	}
	return "", fmt.Errorf("no checkout of %s is known; name one with --repo %[1]s=DIR", redact.URL(repoURL))
}

func (r Replay) mapped(repoURL string) (string, bool) {
	for _, given := range slices.Sorted(maps.Keys(r.Repos)) {
		if normalURL(given) == normalURL(repoURL) {
			return filepath.Clean(r.Repos[given]), true
		}
	}
	return "", false
}

func sameDir(a, b string) bool {
	a, _ = filepath.Abs(a)
	b, _ = filepath.Abs(b)
	return a == b
}

// normalURL equates what Argo CD equates (case, a final .git, the two forms of an SSH address), and also
// ignores a final slash and HTTP credentials, which messages leave out.
func normalURL(repoURL string) string {
	normal := strings.ToLower(redact.URL(strings.TrimSpace(repoURL)))
	if !strings.Contains(normal, "://") {
		normal = strings.Replace(normal, ":", "/", 1)
	}
	return strings.TrimPrefix(strings.TrimSuffix(strings.TrimSuffix(normal, "/"), ".git"), "ssh://")
}

// hostAndPath also ignores the protocol: people clone over SSH what Argo CD fetches over HTTPS.
func hostAndPath(repoURL string) string {
	normal := normalURL(repoURL)
	if !strings.Contains(normal, "://") {
		normal = "ssh://" + normal
	}
	parsed, err := url.Parse(normal)
	if err != nil {
		return normal
	}
	return parsed.Hostname() + parsed.Path
}
