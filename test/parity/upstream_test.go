package parity

import (
	"io/fs"
	"os"
	"path"
	"testing"
)

// upstreamDir holds other projects' files, which are not part of this repository.
const upstreamDir = "../../../shared/upstream"

func TestUpstreamKustomizations(t *testing.T) {
	runner := NewRunner(t)
	for _, project := range []string{"understack-v0.5.0", "understack-pr2228"} {
		t.Run(project, func(t *testing.T) {
			root := path.Join(upstreamDir, project)
			if _, err := os.Stat(root); err != nil {
				t.Skipf("upstream's files are not in %s", root)
			}
			app := App{Dir: "components/openstack-sync-plugins", Files: readTree(t, os.DirFS(root))}
			if comparison := runner.Agree(t, app); len(comparison.Tools.Objects) == 0 {
				t.Errorf("the real tools gave no object: %s", comparison.Tools.Refusal)
			}
		})
	}
}

func readTree(t *testing.T, tree fs.FS) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(tree, name)
		files[name] = string(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}
