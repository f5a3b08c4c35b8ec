package check

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/fleet"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

// tree is one revision of the repositories: the work tree, or the base.
type tree struct {
	// planner has the paths of this revision.
	planner pipeline.Planner
	// phase names the rendering of this revision.
	phase string
	// copies is nil for the work tree. For the base it gives each checkout's copy, or the checkout itself if it has
	// no other revision.
	copies map[string]string
	lacked []lackedSubmodule

	// fleet is nil if the apps are directories.
	fleet    *fleet.Fleet
	versions []*version
}

func (r *run) workTree() *tree { return &tree{planner: r.Planner, phase: "rendering"} }

func (t *tree) isBase() bool { return t.copies != nil }

// path returns where this revision has what the work tree has at an absolute path.
func (t *tree) path(inWorkTree string) string {
	deepest := ""
	for root := range t.copies {
		if workspace.Below(inWorkTree, root) && len(root) > len(deepest) {
			deepest = root
		}
	}
	return t.copies[deepest] + inWorkTree[len(deepest):]
}

// inWorkTree undoes path.
func (t *tree) inWorkTree(path string) string {
	for root, copied := range t.copies {
		if workspace.Below(path, copied) {
			return root + path[len(copied):]
		}
	}
	return path
}

// lacks tells whether a path of the work tree did not exist yet at the base.
func (t *tree) lacks(inWorkTree string) bool {
	_, err := os.Stat(t.path(inWorkTree))
	return t.isBase() && errors.Is(err, fs.ErrNotExist)
}

// withCheckouts changes the directory in each URL=DIR.
func withCheckouts(repos []string, change func(dir string) string) []string {
	var changed []string
	for _, entry := range repos {
		url, dir, _ := strings.Cut(entry, "=")
		changed = append(changed, url+"="+change(dir))
	}
	return changed
}

// label names a path of the work tree relative to its repository, or else to the working directory.
func (r *run) label(path string) string {
	existing := path
	for _, err := os.Stat(existing + "/."); err != nil; _, err = os.Stat(existing + "/.") {
		existing = filepath.Dir(existing)
	}
	root, _ := r.Planner.Root(existing)
	here, _ := workspace.Physical(".")
	relative, _ := filepath.Rel(cmp.Or(root, here), path)
	return filepath.ToSlash(relative)
}
