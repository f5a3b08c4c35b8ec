package jsonnet

import (
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/google/go-jsonnet"

	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

// fromRoot stands for the importing file where the path is a name in the workspace.
const fromRoot = "\x00"

// importer reads through the workspace. The library's own would read any file of this machine.
type importer struct {
	App
	// search holds the directories to try after that of the importing file.
	search []string
	// found goes by the names that messages give. The library wants the very same contents for a name each time.
	found map[string]imported
}

type imported struct {
	dir      string
	contents jsonnet.Contents
}

// Import implements jsonnet.Importer.
func (i *importer) Import(from, written string) (jsonnet.Contents, string, error) {
	dirs := i.search
	if parent, isFile := i.found[from]; isFile {
		dirs = append([]string{parent.dir}, dirs...)
	} else if from == fromRoot {
		dirs = []string{"."}
	}
	reason := "is neither beside the importing file, nor in directory.jsonnet.libs, nor in the app's directory"
	for _, dir := range dirs {
		shown, err := i.read(dir, written)
		if errors.Is(err, workspace.ErrOutside) {
			// From the next directory, the same path may stay inside.
			reason = workspace.ErrOutside.Error()
		} else if !errors.Is(err, fs.ErrNotExist) {
			return i.found[shown].contents, shown, err
		}
	}
	return jsonnet.Contents{}, "", fmt.Errorf("the import %q %s", written, reason)
}

func (i *importer) read(dir, written string) (shown string, err error) {
	name, err := i.Workspace.Reach(dir, written)
	if err != nil {
		return "", err
	}
	shown = i.Workspace.Display(name)
	if _, isRead := i.found[shown]; isRead {
		return shown, nil
	}
	data, err := i.Disk.Read(i.Workspace, name)
	if err == nil {
		i.found[shown] = imported{path.Dir(name), jsonnet.MakeContentsRaw(data)}
	}
	return shown, err
}
