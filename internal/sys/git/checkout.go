package git

import (
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
)

// UnknownRevision stands in where a checkout has no commit that can be read.
const UnknownRevision = "unknown"

// gitDirs returns the directory with a checkout's HEAD and the one with its refs and configuration.
// They differ in a linked worktree.
func gitDirs(root string) (own, common string) {
	own = filepath.Join(root, ".git")
	if target, linked := strings.CutPrefix(gitFile(own), "gitdir: "); linked {
		own = resolveFrom(root, target)
	}
	return own, resolveFrom(own, gitFile(own, "commondir"))
}

func resolveFrom(dir, target string) string {
	if filepath.IsAbs(target) {
		return target
	}
	return filepath.Join(dir, target)
}

// gitFile returns "" for a file that cannot be read, as most of them are optional.
func gitFile(elements ...string) string {
	data, _ := os.ReadFile(filepath.Join(elements...))
	return strings.TrimSpace(string(data))
}

// Revision returns the commit that is checked out at root.
func Revision(root string) string {
	if root == "" {
		return UnknownRevision
	}
	return head(gitDirs(root))
}

// Head is Revision for a repository whose git directory lies apart from its files.
func Head(gitDir string) string { return head(gitDir, gitDir) }

func head(own, common string) string {
	revision := gitFile(own, "HEAD")
	if ref, symbolic := strings.CutPrefix(revision, "ref: "); symbolic && filepath.IsLocal(ref) {
		if revision = gitFile(common, ref); revision == "" {
			revision = packedRef(gitFile(common, "packed-refs"), ref)
		}
	}
	if _, err := hex.DecodeString(revision); err != nil || len(revision) != 40 && len(revision) != 64 {
		return UnknownRevision
	}
	return revision
}

func packedRef(packed, ref string) string {
	for line := range strings.Lines(packed) {
		if revision, name, _ := strings.Cut(strings.TrimSpace(line), " "); name == ref {
			return revision
		}
	}
	return ""
}

// Remotes returns the URL of each remote of the checkout at root, by name.
func Remotes(root string) map[string]string {
	_, common := gitDirs(root)
	remotes := map[string]string{}
	section := ""
	for line := range strings.Lines(gitFile(common, "config")) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			section = line
		}
		name, inRemote := strings.CutPrefix(section, `[remote "`)
		name = strings.TrimSuffix(name, `"]`)
		if key, value, _ := strings.Cut(line, "="); inRemote && strings.TrimSpace(key) == "url" && remotes[name] == "" {
			remotes[name] = strings.Trim(strings.TrimSpace(value), `"`)
		}
	}
	return remotes
}
