// Package workspace is the only way to a repository's files. It reads, never writes, and stays below the root.
package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// ErrOutside is the cause of every refusal to leave the repository.
var ErrOutside = errors.New("is outside the repository")

// Workspace is a tree of files. Its names are slash-separated and relative to the root, which is ".".
// It is safe for concurrent use.
type Workspace struct {
	files fs.FS
	root  *os.Root
	// base is the directory that the names in messages are relative to.
	base string
}

// Confined opens the repository at dir.
func Confined(dir string) (*Workspace, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	return &Workspace{files: root.FS(), root: root, base: "."}, nil
}

// Unconfined opens the whole disk, for a local run outside any repository.
// Messages name files relative to the absolute directory base.
func Unconfined(base string) *Workspace {
	return &Workspace{files: os.DirFS("/"), base: path.Clean("./" + filepath.ToSlash(base))}
}

// Close releases the root.
func (w *Workspace) Close() error {
	if w.root == nil {
		return nil
	}
	return w.root.Close()
}

// Resolve turns a path that a user wrote, relative to dir, into a name. A leading / means the root.
func (w *Workspace) Resolve(dir, written string) (string, error) {
	if path.IsAbs(written) {
		dir = "."
	}
	name := path.Join(dir, written)
	if !fs.ValidPath(name) {
		return "", fmt.Errorf("%s %w", written, ErrOutside)
	}
	return name, nil
}

// Display returns a name as messages give it.
func (w *Workspace) Display(name string) string {
	if w.base == "." {
		return name
	}
	relative, _ := filepath.Rel(w.base, name)
	return filepath.ToSlash(relative)
}

// Read returns a regular file's bytes.
func (w *Workspace) Read(name string) ([]byte, error) {
	info, err := w.Stat(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", w.Display(name))
	}
	data, err := fs.ReadFile(w.files, name)
	return data, w.explain(name, err)
}

// ReadText returns a file as UTF-8 without a byte-order mark.
func (w *Workspace) ReadText(name string) ([]byte, error) {
	data, err := w.Read(name)
	if err != nil {
		return nil, err
	}
	return Text(data), nil
}

// Stat describes a file, following links.
func (w *Workspace) Stat(name string) (fs.FileInfo, error) {
	if !fs.ValidPath(name) {
		return nil, fmt.Errorf("%s %w", name, ErrOutside)
	}
	info, err := fs.Stat(w.files, name)
	return info, w.explain(name, err)
}

// List returns a directory's entries by name, without .git.
func (w *Workspace) List(dir string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(w.files, dir)
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".git" }), w.explain(dir, err)
}

// explain words an error for the user, without the paths of the machine.
func (w *Workspace) explain(name string, err error) error {
	var pathErr *fs.PathError
	if !errors.As(err, &pathErr) {
		return err
	}
	// os.Root does not export this error.
	if strings.Contains(pathErr.Err.Error(), "escapes from parent") {
		return fmt.Errorf("%s is reached through a link whose target %w", w.Display(name), ErrOutside)
	}
	return fmt.Errorf("%s: %w", w.Display(name), pathErr.Err)
}
