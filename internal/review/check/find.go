package check

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// findApps returns the directories, from dir down, that have a marker and could be deployed.
func findApps(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	markers := detect.Scan(entries)
	var found []string
	if markers != (detect.Markers{}) && !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return marksAPart(dir, entry.Name()) }) {
		found = append(found, dir)
	}
	for _, entry := range entries {
		name := entry.Name()
		inChart := markers.Chart && (name == "charts" || name == "templates" || name == "crds")
		if entry.IsDir() && !strings.HasPrefix(name, ".") && name != "_ytt_lib" && !inChart {
			below, err := findApps(filepath.Join(dir, name))
			if err != nil {
				return nil, err
			}
			found = append(found, below...)
		}
	}
	return found, nil
}

// marksAPart tells whether a file makes its directory a kustomize component or a library chart.
func marksAPart(dir, name string) bool {
	if name != "Chart.yaml" && !detect.IsKustomization(name) {
		return false
	}
	// The render reports a file that cannot be read.
	text, _ := os.ReadFile(filepath.Join(dir, name))
	docs, _ := manifest.Decode(name, workspace.Text(text))
	return slices.ContainsFunc(docs, func(doc manifest.Document) bool {
		fields, _ := doc.Value.(map[string]any)
		return fields["kind"] == "Component" || fields["type"] == "library"
	})
}

// findApplicationFiles returns a file as it is, and for a directory the files below it that hold an Application.
func findApplicationFiles(top string) ([]string, error) {
	if info, err := os.Stat(top); err != nil || !info.IsDir() {
		return []string{top}, err
	}
	kind := regexp.MustCompile(`\bkind["']?:\s*["']?Application\b`)
	var files []string
	err := fs.WalkDir(os.DirFS(top), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case entry.IsDir() || !slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name)):
			return nil
		}
		text, err := os.ReadFile(filepath.Join(top, name))
		if kind.Match(workspace.Text(text)) {
			files = append(files, filepath.Join(top, name))
		}
		return err
	})
	return files, err
}

// withoutParts drops the entries that only serve another. Of a circle of entries that serve each other, one stays.
func withoutParts(entries []*entry) []*entry {
	byDir, used := map[string]*entry{}, map[string]bool{}
	for _, e := range entries {
		byDir[e.dir] = e
		for _, dir := range e.Uses {
			used[dir] = true
		}
	}
	served, kept := map[string]bool{}, map[*entry]bool{}
	var serve func(*entry)
	serve = func(e *entry) {
		for _, dir := range e.Uses {
			if inner := byDir[dir]; inner != nil && !served[dir] {
				served[dir] = true
				serve(inner)
			}
		}
	}
	for _, inCircle := range []bool{false, true} {
		for _, e := range entries {
			if e.named || !used[e.dir] || inCircle && !served[e.dir] {
				kept[e] = true
				serve(e)
			}
		}
	}
	return slices.DeleteFunc(entries, func(e *entry) bool { return !kept[e] })
}
