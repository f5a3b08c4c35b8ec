package workspace

import (
	"fmt"
	"io/fs"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Glob returns the files that a pattern matches, which is written as for Resolve and may hold **.
// A directory's own files come before those below it. No match is fs.ErrNotExist.
func (w *Workspace) Glob(dir, pattern string) ([]string, error) {
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`)
	resolved, err := w.Resolve(literal.Replace(dir), pattern)
	if err != nil {
		return nil, err
	}
	names, err := doublestar.Glob(w.files, resolved,
		doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors(), doublestar.WithNoFollow())
	if err != nil {
		return nil, w.explain(resolved, err)
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%s: %w", pattern, fs.ErrNotExist)
	}
	return names, nil
}
