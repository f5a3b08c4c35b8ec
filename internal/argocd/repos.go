package argocd

import (
	"fmt"
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/sys/git"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
)

// Repositories decides where the files of a git repository come from.
type Repositories struct {
	// Root is the local checkout, or "" if there is none.
	Root string
	// Given maps the URLs of repositories to the checkouts that the user named.
	Given map[string]string
	Ancestry
	// Downloads is nil if nothing may be fetched.
	Downloads Downloads
}

// Ancestry is what an Application's parents say about the local checkout.
type Ancestry struct {
	// IsChild is false for what the user named, which alone is taken to describe the local checkout without proof.
	IsChild bool
	// LocalURLs are the repositories that the local checkout stood for in a parent.
	LocalURLs []string
}

// Open returns a repository at a revision, for a generator that will look in dir.
func (r Repositories) Open(repoURL, revision, dir string) (Checkout, error) {
	address := SourceAddress{RepoURL: repoURL, TargetRevision: revision, Path: dir}
	return r.checkout(appSource{SourceAddress: address}, nil)
}

// Below returns the ancestry of all that an Application renders.
func (r Repositories) Below(parent Application) Ancestry {
	below := Ancestry{IsChild: true, LocalURLs: slices.Clone(r.LocalURLs)}
	for _, source := range parent.sources {
		_, given := r.given(source.RepoURL)
		if source.isGit() && !given && r.isLocal(source, parent.sources) {
			below.LocalURLs = append(below.LocalURLs, hostAndPath(source.RepoURL))
		}
	}
	return below
}

// checkout returns a source's repository: the checkout that the user named, else the local one, else a fresh clone.
// siblings are all sources of the source's Application.
func (r Repositories) checkout(source appSource, siblings []appSource) (Checkout, error) {
	if dir, given := r.given(source.RepoURL); given {
		dir, err := filepath.Abs(dir)
		return userCheckout(dir), err
	}
	if r.isLocal(source, siblings) {
		return userCheckout(r.Root), nil
	}
	shown := redact.URL(source.RepoURL)
	if r.Downloads == nil {
		return Checkout{}, fmt.Errorf("no checkout of %s is known; name one with --repo %[1]s=DIR", shown)
	}
	fetched, err := r.Downloads.Repository(source.SourceAddress)
	if err != nil {
		return Checkout{}, fmt.Errorf("%w; to use a checkout instead, name it with --repo %s=DIR", err, shown)
	}
	return fetched, nil
}

// isLocal tells whether the local checkout stands for a source's repository.
func (r Repositories) isLocal(source appSource, siblings []appSource) bool {
	if r.Root == "" {
		return false
	}
	known := slices.Clone(r.LocalURLs)
	for _, remote := range git.Remotes(r.Root) {
		// A remote on this disk does not say which repository it is.
		if strings.Contains(remote, ":") && !strings.HasPrefix(remote, "file:") {
			known = append(known, hostAndPath(remote))
		}
	}
	own := hostAndPath(source.RepoURL)
	if slices.Contains(known, own) {
		return true
	}
	couldBeLocal := func(other appSource) bool {
		if !other.isGit() || hostAndPath(other.RepoURL) == own {
			return false
		}
		dir, given := r.given(other.RepoURL)
		return !given || slices.Contains(known, hostAndPath(other.RepoURL)) || sameDir(dir, r.Root)
	}
	if r.IsChild || slices.ContainsFunc(siblings, couldBeLocal) {
		return false
	}
	// The checkout may be a fork or a mirror, which has the same name or at least the source's directory.
	hasSameName := func(other string) bool { return path.Base(other) == path.Base(own) }
	return len(known) == 0 || slices.ContainsFunc(known, hasSameName) || r.hasDirectoryOf(source)
}

func (r Repositories) hasDirectoryOf(source appSource) bool {
	if path.Clean(source.Path) == "." {
		// Every repository has a root, so only a source that asks for a plugin is taken to mean this one.
		return source.Plugin != nil
	}
	_, err := os.Stat(filepath.Join(r.Root, source.Path))
	return err == nil
}

func (r Repositories) given(repoURL string) (string, bool) {
	for _, given := range slices.Sorted(maps.Keys(r.Given)) {
		if normalURL(given) == normalURL(repoURL) {
			return filepath.Clean(r.Given[given]), true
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
