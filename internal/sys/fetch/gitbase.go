package fetch

import (
	"cmp"
	"net/url"
	"path"
	"strconv"
	"strings"
	"time"

	"sigs.k8s.io/kustomize/api/resource"

	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
)

// GitBase is a kustomization's entry that names a directory in a git repository.
type GitBase struct {
	// URL is what git is given. It may hold a password: show String instead.
	URL string
	// Ref is empty for the remote's HEAD.
	Ref string
	// Ranges lets Ref be a range of versions, as an Application's may. TagPrefix stands before each tag's version.
	Ranges    bool
	TagPrefix string
	// Dir is relative to the repository's root. It cannot leave it other than through a symlink.
	Dir string
	// Submodules is true unless the entry says submodules=false.
	Submodules bool
	// Timeout bounds each run of git. Zero is kustomize's default.
	Timeout time.Duration
}

// Local reports whether the repository is on this machine's disk.
func (b GitBase) Local() bool { return strings.HasPrefix(b.URL, "file://") }

// String names the base without its credentials.
func (b GitBase) String() string {
	name := redact.URL(b.URL)
	if b.Dir != "" {
		name += "//" + b.Dir
	}
	if b.Ref != "" {
		name += " at " + b.Ref
	}
	return name
}

// Key is equal for the bases that one checkout would serve.
func (b GitBase) Key() string {
	return RepositoryKey(b.URL) + " " + strings.TrimPrefix(cmp.Or(b.Ref, "HEAD"), "refs/heads/")
}

// RepositoryKey is equal for two URLs of one repository. It equates what Argo CD equates: case, a final .git, and the
// two forms of an SSH address. It also ignores credentials and the protocol, since people clone over SSH what
// Argo CD fetches over HTTPS.
func RepositoryKey(repoURL string) string {
	normal := strings.ToLower(redact.URL(strings.TrimSpace(repoURL)))
	if !strings.Contains(normal, "://") {
		normal = "ssh://" + strings.Replace(normal, ":", "/", 1)
	}
	normal = strings.TrimSuffix(strings.TrimSuffix(normal, "/"), ".git")
	parsed, err := url.Parse(normal)
	if err != nil {
		return normal
	}
	return parsed.Hostname() + path.Clean("/"+parsed.Path)
}

// ParseGitBase reports true for exactly the entries that kustomize would clone. Note that kustomize first tries
// an http(s) entry under resources as a file, and clones only if that fails.
func ParseGitBase(entry string) (GitBase, bool) {
	// This is the library's one public way to its parser.
	parsed := new(resource.Origin).Append(entry)
	if parsed.Repo == "" {
		return GitBase{}, false
	}
	base := GitBase{URL: parsed.Repo, Ref: parsed.Ref, Dir: parsed.Path, Submodules: true}
	location, query, _ := strings.Cut(entry, "?")
	// For the repository's root it gives the name of its placeholder for the clone.
	if base.Dir == "notCloned" && path.Base(location) != base.Dir {
		base.Dir = ""
	}
	if options, err := url.ParseQuery(query); err == nil {
		base.Timeout = parseTimeout(options.Get("timeout"))
		if submodules, err := strconv.ParseBool(options.Get("submodules")); err == nil {
			base.Submodules = submodules
		}
	}
	return base, true
}

func parseTimeout(text string) time.Duration {
	if _, err := strconv.Atoi(text); err == nil {
		text += "s"
	}
	timeout, _ := time.ParseDuration(text)
	return max(timeout, 0)
}
