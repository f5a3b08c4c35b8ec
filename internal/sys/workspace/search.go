package workspace

import (
	"io/fs"
	"os"
)

// Search gives each file below the root whose name is wanted to visit. It follows no link. It is no read for Record,
// since an app that searches would else depend on every file.
func (r Root) Search(wanted func(name string) bool, visit func(name string, text []byte)) error {
	root, err := os.OpenRoot(r.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case !entry.Type().IsRegular() || !wanted(name):
			return nil
		}
		data, err := root.ReadFile(name)
		visit(name, Text(data))
		return err
	})
}
