package appset

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

// pattern is an entry of a git generator's files or directories.
type pattern struct {
	Path    string `json:"path"`
	Exclude bool   `json:"exclude"`
}

type patterns []pattern

// fixedDirectory returns the deepest directory that holds all that the pattern can match.
func (p pattern) fixedDirectory() string {
	fixed := p.Path
	if i := strings.IndexAny(fixed, `*?[{\`); i >= 0 {
		fixed = fixed[:i]
	}
	return path.Dir(fixed)
}

// matchesFile follows git ls-files, which Argo CD calls: a wildcard crosses slashes, and a directory's name
// stands for all below it.
func (p pattern) matchesFile(name string) bool {
	written := path.Clean(p.Path)
	if workspace.Below(name, written) {
		return true
	}
	asOneSegment := strings.NewReplacer("/", "\x00")
	written = strings.ReplaceAll(written, "[!", "[^")
	matched, _ := path.Match(asOneSegment.Replace(written), asOneSegment.Replace(name))
	return matched && !strings.HasSuffix(p.Path, "/")
}

// matchesGlob follows the new file globbing, in which only ** crosses slashes.
func (p pattern) matchesGlob(name string) bool {
	matched, _ := doublestar.Match(path.Clean(p.Path), name) // a malformed pattern matches nothing
	return matched
}

func (p pattern) matchesDirectory(name string) bool {
	matched, _ := path.Match(p.Path, name) // to Argo CD a malformed pattern matches nothing
	return matched
}

// keep tells whether some pattern includes a name and none excludes it.
func (ps patterns) keep(name string, matches func(pattern, string) bool) bool {
	included := false
	for _, p := range ps {
		if matches(p, name) {
			if p.Exclude {
				return false
			}
			included = true
		}
	}
	return included
}

// files returns the files that the patterns keep, in order.
func (ps patterns) files(repository *workspace.Workspace, matches func(pattern, string) bool) ([]string, error) {
	names, err := ps.candidates(repository)
	return slices.DeleteFunc(names, func(name string) bool { return !ps.keep(name, matches) }), err
}

// directories returns the directories that the patterns keep, in order. Git has no empty directory, and Argo CD
// passes over hidden ones.
func (ps patterns) directories(repository *workspace.Workspace) ([]string, error) {
	names, err := ps.candidates(repository)
	kept := map[string]bool{}
	for _, name := range names {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if !kept[dir] && !strings.Contains("/"+dir, "/.") && ps.keep(dir, pattern.matchesDirectory) {
				kept[dir] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(kept)), err
}

// candidates returns every file that lies where a pattern could match. Like git, it takes a link for a file.
func (ps patterns) candidates(repository *workspace.Workspace) (names []string, err error) {
	var dirs []string
	for _, p := range ps {
		if !p.Exclude {
			dirs = append(dirs, p.fixedDirectory())
		}
	}
	for ; len(dirs) > 0; dirs = dirs[1:] {
		entries, err := repository.List(dirs[0])
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			return nil, err
		}
		for _, entry := range entries {
			if name := path.Join(dirs[0], entry.Name()); entry.IsDir() {
				dirs = append(dirs, name)
			} else {
				names = append(names, name)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), nil
}
