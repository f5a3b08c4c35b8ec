package cloud

import (
	"fmt"
	"slices"

	"github.com/gobwas/glob"
)

// Binding gives a project to the clusters whose names match a glob.
type Binding struct {
	Glob    string
	Project *Project
	pattern glob.Glob
}

// Bind compiles the glob.
func Bind(written string, project *Project) (Binding, error) {
	pattern, err := glob.Compile(written)
	if err != nil {
		return Binding{}, fmt.Errorf("%q is not a glob such as prod-*", written)
	}
	return Binding{written, project, pattern}, nil
}

// Matches tells whether the glob matches one of the names.
func (b Binding) Matches(names []string) bool { return slices.ContainsFunc(names, b.pattern.Match) }

// Bindings are the values of --cloud. Those with the same file have the same Project.
type Bindings []Binding

// For returns the project of the longest glob that matches one of the names, or nil.
func (bindings Bindings) For(names []string) *Project {
	var best Binding
	for _, b := range bindings {
		if len(b.Glob) > len(best.Glob) && b.Matches(names) {
			best = b
		}
	}
	return best.Project
}
