package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Disk is the whole machine, for the commands that take a person's own paths and render nothing.
// It implements catalog.Files.
type Disk struct {
	// cwd resolves relative paths. Messages name files relative to base if they lie below it.
	cwd, base string
}

// OpenDisk names files relative to the repository that holds the working directory, or else to that directory.
func OpenDisk() (Disk, error) {
	cwd, err := os.Getwd()
	if err != nil {
		return Disk{}, err
	}
	if cwd, err = filepath.EvalSymlinks(cwd); err != nil {
		return Disk{}, err
	}
	root, err := FindRoot(cwd)
	return Disk{cwd, cmp.Or(root, cwd)}, err
}

// Name turns a path of the operating system into a name.
func (d Disk) Name(written string) string {
	if !filepath.IsAbs(written) {
		written = filepath.Join(d.cwd, written)
	}
	return filepath.ToSlash(filepath.Clean("." + filepath.Clean(written)))
}

// Display returns a name as messages give it.
func (d Disk) Display(name string) string {
	if relative, err := filepath.Rel(d.base, "/"+name); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative)
	}
	return "/" + strings.TrimPrefix(name, "./")
}

// ReadText also reads a pipe, such as a shell's <(command).
func (d Disk) ReadText(name string) ([]byte, error) {
	data, err := os.ReadFile("/" + name)
	return Text(data), d.explain(name, err)
}

// List returns a directory's entries by name.
func (d Disk) List(dir string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir("/" + dir)
	return entries, d.explain(dir, err)
}

// Stat follows links.
func (d Disk) Stat(name string) (fs.FileInfo, error) {
	info, err := os.Stat("/" + name)
	return info, d.explain(name, err)
}

func (d Disk) explain(name string, err error) error {
	if cause := errors.Unwrap(err); cause != nil {
		return fmt.Errorf("%s: %w", d.Display(name), cause)
	}
	return err
}
