package fetch

import (
	"cmp"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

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

var gitPrefix = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[gG][iI][tT]::)?` +
		`((?:[sS][sS][hH]|[hH][tT][tT][pP][sS]?|[fF][iI][lL][eE])://)?([a-zA-Z][a-zA-Z0-9-]*@)?`)
})

// ParseGitBase reports true for exactly the entries that kustomize would clone. Note that kustomize first tries
// an http(s) entry under resources as a file, and clones only if that fails.
func ParseGitBase(entry string) (GitBase, bool) {
	location, query, _ := strings.Cut(entry, "?")
	server, rest, ok := splitServer(location)
	if !ok {
		return GitBase{}, false
	}
	repository, dir := splitRepository(rest, server == "file://")
	dir = strings.TrimPrefix(dir, "/")
	if first, _, _ := strings.Cut(path.Clean(filepath.ToSlash(dir)), "/"); repository == "" || first == ".." {
		return GitBase{}, false
	}
	base := GitBase{URL: server + repository, Dir: dir, Submodules: true}
	if options, err := url.ParseQuery(query); err == nil {
		base.Ref = cmp.Or(options.Get("ref"), options.Get("version"))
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

// splitServer cuts after the separator that ends the host.
func splitServer(location string) (server, rest string, ok bool) {
	match := gitPrefix().FindStringSubmatch(location)
	scheme, user, rest := strings.ToLower(match[1]), match[2], location[len(match[0]):]
	lower := strings.ToLower(rest)
	switch github := strings.HasPrefix(lower, "github.com/") || strings.HasPrefix(lower, "github.com:"); {
	case scheme == "file://":
		return scheme, user + rest, true
	case scheme == "" && user == "" && !github:
		return "", "", false
	default:
		end := strings.Index(rest, "/")
		if colon := strings.Index(rest, ":"); scheme == "" && (end < 0 || 0 < colon && colon < end) {
			end = colon
		}
		server = scheme + user + rest[:end+1]
		if github && (scheme == "ssh://" || user != "") {
			server = user + "github.com:"
		} else if github {
			server = "https://github.com/"
		}
		return server, rest[end+1:], end >= 0
	}
}

// splitRepository finds where the repository's path ends. The repository is empty if there is none.
func splitRepository(rest string, local bool) (repository, dir string) {
	if before, after, ok := strings.Cut(rest, "_git/"); ok {
		name, dir, _ := strings.Cut(after, "/")
		return before + "_git/" + name, dir
	}
	if before, after, ok := strings.Cut(rest, "//"); ok {
		return before, after
	}
	if before, after, ok := strings.Cut(rest, ".git"); ok {
		return before + ".git", after
	}
	if local {
		return rest, ""
	}
	owner, after, ok := strings.Cut(rest, "/")
	if !ok {
		return "", ""
	}
	name, dir, _ := strings.Cut(after, "/")
	return owner + "/" + name, dir
}
