package check

import (
	"path/filepath"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

// lackedSubmodule is empty in the copy of the base, although it had files there.
type lackedSubmodule struct {
	// dir is its place in the work tree, and name its path in the repository.
	dir, name string
}

func (s lackedSubmodule) String() string {
	return "the checkout lacks the base's commit of the submodule " + s.name + "; check it out with its history"
}

// lackedBy tells why an app cannot be compared with this revision, if either version depends on a lacked submodule.
func (t *tree) lackedBy(e *entry) string {
	for _, submodule := range t.lacked {
		isInside := func(path string) bool { return workspace.Below(t.inWorkTree(path), submodule.dir) }
		if slices.ContainsFunc(slices.Concat(e.now.inputs(), e.base.inputs()), isInside) {
			return submodule.String()
		}
	}
	return ""
}

// inputs returns the paths that the app's render looked at, and the file of its Application.
func (v *version) inputs() (paths []string) {
	if v != nil && v.node != nil {
		paths = append(paths, v.node.File)
	}
	if v != nil && v.render != nil {
		for _, read := range v.render.Reads {
			paths = append(paths, filepath.Join(read.Root, read.Name))
		}
	}
	return paths
}
