package validate

import "io/fs"

// Files is the tree that a repository's schemas are read from. Its names are slash-separated and its root is ".".
type Files interface {
	// ReadText returns a file as UTF-8 without a byte-order mark.
	ReadText(name string) ([]byte, error)
	List(dir string) ([]fs.DirEntry, error)
	// Stat follows links.
	Stat(name string) (fs.FileInfo, error)
	// Display returns a name as messages give it.
	Display(name string) string
}

// Options says where schemas come from and what findings do. The zero value enforces the built-in schemas.
type Options struct {
	// Files may be nil if there is no repository.
	Files Files
	// AppDir is the name in Files at which the search for schema/openstack-sync starts.
	AppDir string
	// Dirs, if set, gives each object an AppDir of its own.
	Dirs []string
	// Schemas are names in Files: files or directories of CRDs and JSON Schemas.
	Schemas []string
	// SchemaDirs are the operator's directories of the same, as paths of the operating system.
	SchemaDirs []string
	// Level is the app's choice. Floor is the lowest level that an app or an object may choose.
	Level, Floor Level
	// Namespace is given to objects that name none.
	Namespace string
	// APIVersions is what the cluster serves, as group/version and group/version/Kind. Empty means not known.
	APIVersions []string
}
