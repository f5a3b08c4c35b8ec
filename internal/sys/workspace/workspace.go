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
	"sync"
	"syscall"
)

// ErrOutside is the cause of every refusal to leave the repository.
var ErrOutside = errors.New("is outside the repository")

// Workspace is a tree of files. Its names are slash-separated and relative to the root, which is ".".
// It is safe for concurrent use.
type Workspace struct {
	files fs.FS
	root  *os.Root
	// dir is the root on disk, with its links resolved.
	dir string
	// label stands before every name in messages.
	label string
	// above is the root's path in the repository, if Argo CD sent only a part of that.
	above string
	// targets holds the paths on disk that directories and links have led to.
	targets sync.Map
}

// Root is where a repository or an unpacked chart lies on disk. It is plain data.
type Root struct {
	Dir string
	// Label stands before the names of the files in messages, to show that they are not the user's own.
	Label string
	// Lacking names the submodules that are empty, because their commits are not at hand.
	Lacking []string
}

// Open returns the files below the root.
func (r Root) Open() (*Workspace, error) {
	var err error
	if r.Dir, err = Physical(r.Dir); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(r.Dir)
	if err != nil {
		return nil, err
	}
	return &Workspace{files: recorded{root.FS(), r}, root: root, dir: r.Dir, label: r.Label}, nil
}

// Confined opens the repository at dir.
func Confined(dir string) (*Workspace, error) { return Root{Dir: dir}.Open() }

// OpenApp also returns the name of an app's directory with its links resolved. sourcePath is the Application's path,
// or empty.
func (r Root) OpenApp(dir, sourcePath string) (*Workspace, string, error) {
	w, err := r.Open()
	if err != nil {
		return nil, "", err
	}
	if dir, err = w.Real(dir); err != nil {
		w.Close()
		return nil, "", err
	}
	w.above = w.unsentPart(sourcePath, dir)
	return w, dir, nil
}

// Physical returns the absolute path of dir with its links resolved.
func Physical(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

func (w *Workspace) nameOf(onDisk string) (string, error) {
	name, err := filepath.Rel(w.dir, onDisk)
	if err != nil || !filepath.IsLocal(name) {
		return "", ErrOutside
	}
	return filepath.ToSlash(name), nil
}

// Real returns an existing name with its links resolved.
func (w *Workspace) Real(name string) (string, error) {
	if _, err := w.Stat(name); err != nil {
		return "", err
	}
	return w.nameOf(w.onDisk(name))
}

// Unconfined opens the disk below dir and follows links out of it. It is for the operator's own files.
func Unconfined(dir string) *Workspace { return &Workspace{files: os.DirFS(dir), dir: dir} }

// Close releases the root.
func (w *Workspace) Close() error {
	if w.root == nil {
		return nil
	}
	return w.root.Close()
}

// Resolve turns a path that a user wrote, relative to dir, into a name. A leading / means the root.
func (w *Workspace) Resolve(dir, written string) (string, error) {
	name := path.Join(w.above, dir, written)
	if path.IsAbs(written) {
		name = path.Join(".", written)
	}
	switch {
	case !fs.ValidPath(name):
		return "", fmt.Errorf("%s %w", written, ErrOutside)
	case w.above == "":
		return name, nil
	case !Below(name, w.above):
		return "", fmt.Errorf("%s %w as Argo CD sent it, which is only %s; add it to manifest-generate-paths",
			written, ErrOutside, w.above)
	}
	return path.Clean("." + name[len(w.above):]), nil
}

// Reach is Resolve for the places where Helm and kustomize take a leading / for the root of the disk.
func (w *Workspace) Reach(dir, written string) (string, error) {
	if path.IsAbs(written) {
		return "", fmt.Errorf("%s %w", written, ErrOutside)
	}
	return w.Resolve(dir, written)
}

// Below tells whether name is dir or lies under it.
func Below(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, strings.TrimSuffix(dir, "/")+"/")
}

// Display returns a name as messages give it.
func (w *Workspace) Display(name string) string {
	if w.above != "" {
		return path.Join(w.above, name)
	}
	return w.label + name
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
	if w.root != nil && w.leadsIntoGit(name) {
		return nil, fmt.Errorf("%s is git's own and %w", w.Display(name), ErrOutside)
	}
	info, err := fs.Stat(w.files, name)
	return info, w.explain(name, err)
}

// List returns a directory's entries by name, without .git.
func (w *Workspace) List(dir string) ([]fs.DirEntry, error) {
	if info, err := w.Stat(dir); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s: %w", w.Display(dir), syscall.ENOTDIR)
	}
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
