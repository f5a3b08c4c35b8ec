package check

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// findDirectories renders each app below the directories that were named. A directory with none is itself one.
func (r *run) findDirectories(t *tree) error {
	named, seen := map[string]bool{}, map[string]bool{}
	for _, top := range r.Dirs {
		if t.lacks(top) {
			continue
		}
		found, err := findApps(t.path(top))
		if err != nil {
			return err
		}
		if len(found) == 0 {
			found = []string{t.path(top)}
		}
		named[top] = true
		for _, dir := range found {
			if id := top + dir[len(t.path(top)):]; !seen[id] {
				seen[id] = true
				t.versions = append(t.versions, &version{id: id, name: r.label(id)})
			}
		}
	}
	each(r, t.phase, t.versions, func(v *version) {
		app, err := t.planner.Directory(t.path(v.id))
		if v.note(err); err == nil {
			v.app = app
			v.rendered(r.render(t, app))
		}
	})
	markParts(t, t.versions, named)
	return nil
}

// findApps returns the directories, from dir down, that have a marker and could be deployed.
func findApps(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	markers := detect.Scan(entries)
	var found []string
	isPart := func(entry fs.DirEntry) bool { return marksAPart(dir, entry.Name()) }
	if markers != (detect.Markers{}) && !slices.ContainsFunc(entries, isPart) {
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
	text, _ := workspace.Unconfined("/").ReadText(strings.TrimPrefix(filepath.Join(dir, name), "/"))
	docs, _ := manifest.Decode(name, text)
	return slices.ContainsFunc(docs, func(doc manifest.Document) bool {
		fields, _ := doc.Value.(map[string]any)
		return fields["kind"] == "Component" || fields["type"] == "library"
	})
}

// markParts marks the directories that only serve another. Of a circle of them that serve each other, one stays.
// A directory counts as an app all the same if it was named, or if it has .ytt and renders by itself.
func markParts(t *tree, versions []*version, named map[string]bool) {
	byDir, used := map[string]*version{}, map[string]bool{}
	for _, v := range versions {
		byDir[v.id], v.isPart = v, true
		for _, dir := range v.uses() {
			used[dir] = true
		}
	}
	served := map[string]bool{}
	var serve func(*version)
	serve = func(v *version) {
		for _, dir := range v.uses() {
			if inner := byDir[dir]; inner != nil && !served[dir] {
				served[dir] = true
				serve(inner)
			}
		}
	}
	keep := func(isApp func(*version) bool) {
		for _, v := range versions {
			if v.isPart && isApp(v) {
				v.isPart = false
				serve(v)
			}
		}
	}
	keep(func(v *version) bool { return named[v.id] || !used[v.id] || v.isRendered() && hasMarker(t.path(v.id)) })
	keep(func(v *version) bool { return !served[v.id] })
}

// uses returns the directories that served the app, as the work tree has them.
func (v *version) uses() []string {
	if v.render == nil {
		return nil
	}
	var dirs []string
	for _, dir := range v.render.Uses {
		dirs = append(dirs, v.render.from.inWorkTree(dir))
	}
	return dirs
}

// hasMarker tells whether a directory asks for the plugin, which no mere base needs to do.
func hasMarker(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, ".ytt"))
	return err == nil
}
