package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

// Files is a tree with slash-separated names, whose root is ".".
type Files interface {
	ReadText(name string) ([]byte, error)
	List(dir string) ([]fs.DirEntry, error)
	Stat(name string) (fs.FileInfo, error)
	Display(name string) string
}

// disk is the operator's view: the whole machine, with absolute paths in messages.
type disk struct{ *workspace.Workspace }

func (disk) Display(name string) string { return "/" + name }

func (c *Catalog) addOwn(name string) error {
	if IsURL(name) {
		if err := c.addURL(name); err != nil {
			return fmt.Errorf("schemas: %w", err)
		}
		return nil
	}
	if c.files == nil {
		return fmt.Errorf("schemas: %s: there is no repository to read it from", name)
	}
	found, err := c.addTree(c.files, name, c.own)
	if err != nil {
		return fmt.Errorf("schemas: %w", err)
	}
	if !found {
		return fmt.Errorf("schemas: %s holds no schema; expected a CustomResourceDefinition, "+
			"or a file named KIND.schema.json or GROUP/KIND_VERSION.json",
			c.files.Display(name))
	}
	return nil
}

func (c *Catalog) addOperators(dir string) error {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	// The workspace would leave the leading slash out of its error.
	if !workspace.Exists(absolute) {
		return fmt.Errorf("%s: %w", absolute, syscall.ENOENT)
	}
	// An empty directory is fine here: it is what an optional ConfigMap mounts as.
	_, err = c.addTree(disk{workspace.Unconfined("/")}, path.Clean("."+filepath.ToSlash(absolute)), c.operator)
	return err
}

// addTree indexes a file, or all the files below a directory, and tells whether it found any schema.
func (c *Catalog) addTree(files Files, root string, specs specIndex) (found bool, err error) {
	own := specIndex{}
	err = walk(files, root, nil, func(name string) error {
		var added bool
		var err error
		switch extension := strings.ToLower(path.Ext(name)); {
		case isSpecFile(name):
			added, err = true, own.add(files, name)
		case c.addKubeconform(files, name):
			added = true
		case extension == ".yaml" || extension == ".yml" || extension == ".json" || name == root:
			var text []byte
			if text, err = files.ReadText(name); err == nil {
				added, err = c.addCRDs(files.Display(name), text)
			}
		}
		found = found || added
		return err
	})
	for kind, list := range own {
		specs[kind] = append(specs[kind], list...)
	}
	return found, err
}

// walk follows links and leaves out hidden entries. So it sees each file of a mounted ConfigMap once,
// through the link beside ..data.
func walk(files Files, name string, parents []fs.FileInfo, visit func(name string) error) error {
	info, err := files.Stat(name)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return visit(name)
	}
	if slices.ContainsFunc(parents, func(parent fs.FileInfo) bool { return os.SameFile(parent, info) }) {
		return nil
	}
	entries, err := files.List(name)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		switch child := path.Join(name, entry.Name()); {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.Type().IsRegular():
			err = visit(child)
		default:
			err = walk(files, child, append(parents, info), visit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// SyncDir finds and indexes the nearest schema/openstack-sync from dir up to the root. It returns "" if there is none.
func (c *Catalog) SyncDir(dir string) (string, error) {
	if c.files == nil {
		return "", nil
	}
	for dir = path.Clean(dir); ; dir = path.Dir(dir) {
		name := path.Join(dir, SyncDirName)
		if c.nearby[name] != nil {
			return name, nil
		}
		info, err := c.files.Stat(name)
		if err == nil && info.IsDir() {
			c.nearby[name] = specIndex{}
			return name, c.nearby[name].addDir(c.files, name)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			return "", err
		}
		if dir == path.Dir(dir) {
			return "", nil
		}
	}
}

func (index specIndex) addDir(files Files, dir string) error {
	return walk(files, dir, nil, func(name string) error {
		if !isSpecFile(name) {
			return nil
		}
		return index.add(files, name)
	})
}
