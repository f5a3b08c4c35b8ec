package snapshot

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot/worker"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func init() { worker.Register[directoriesTask]() }

// findDirectories renders each app below the directories that were named. A directory with none is itself one.
func (s *Snapshot) findDirectories() error {
	l, named, seen := s.loader, map[string]bool{}, map[string]bool{}
	for _, top := range l.dirs {
		if s.lacks(top) {
			continue
		}
		found, failure := worker.Ask(l.Pool, directoriesTask{s.root(top), top.name})
		if failure != nil {
			return failure
		}
		if named[l.onDisk(top)] = true; len(found) == 0 {
			found = []string{top.name}
		}
		for _, name := range found {
			if app := s.directory(location{checkout: top.checkout, name: name}); !seen[app.ID] {
				seen[app.ID], s.Apps = true, append(s.Apps, app)
			}
		}
	}
	s.renderDirectories(s.Apps)
	s.markParts(named)
	return nil
}

func (s *Snapshot) directory(dir location) *App {
	id := s.loader.onDisk(dir)
	return &App{ID: id, Name: path.Join(s.root(dir).Label, dir.name), Cluster: id, dir: dir}
}

// renderDirectories renders one again if it asked for an API of its own CRDs. APIs are only ever added, so that ends.
func (s *Snapshot) renderDirectories(apps []*App) {
	for pending := apps; len(pending) > 0; pending = s.gather(apps) {
		Each(s.loader, s.phase(), pending, func(app *App) {
			planner := s.loader.Planner
			planner.Checkouts = []argocd.Checkout{s.checkouts[app.dir.checkout]}
			s.render(app, renderTask{Planner: planner, Dir: app.dir.name})
		})
	}
}

// directoriesTask finds the directories, from one down, that have a marker and could be deployed.
type directoriesTask findTask

func (t directoriesTask) Run(_ context.Context, s *worker.Session, found *[]string) error {
	defer s.Watch()()
	s.Stage("the search for apps")
	files, err := t.Root.Open()
	if err != nil {
		return err
	}
	defer files.Close()
	return t.search(files, t.Name, found)
}

func (t directoriesTask) search(files *workspace.Workspace, dir string, found *[]string) error {
	entries, err := files.List(dir)
	markers := detect.Scan(entries)
	isPart := func(entry fs.DirEntry) bool { return marksAPart(files, path.Join(dir, entry.Name())) }
	// A submodule that is lacking may hold apps, and is skipped in their place.
	if markers != (detect.Markers{}) && !slices.ContainsFunc(entries, isPart) || slices.Contains(t.Root.Lacking, dir) {
		*found = append(*found, dir)
	}
	for _, entry := range entries {
		name := entry.Name()
		inChart := markers.Chart && (name == "charts" || name == "templates" || name == "crds")
		if entry.IsDir() && !strings.HasPrefix(name, ".") && name != "_ytt_lib" && !inChart {
			err = cmp.Or(err, t.search(files, path.Join(dir, name), found))
		}
	}
	return err
}

// marksAPart tells whether a file makes its directory a kustomize component or a library chart.
func marksAPart(files *workspace.Workspace, name string) bool {
	if base := path.Base(name); base != "Chart.yaml" && !detect.IsKustomization(base) {
		return false
	}
	// The render reports a file that cannot be read.
	text, _ := files.ReadText(name)
	docs, _ := manifest.Decode(name, text)
	return slices.ContainsFunc(docs, func(doc manifest.Document) bool {
		fields, _ := doc.Value.(map[string]any)
		return fields["kind"] == "Component" || fields["type"] == "library"
	})
}

// markParts marks the directories that only serve another. Of a circle of them that serve each other, one stays.
// A directory counts as an app all the same if it was named, or if it has .ytt and renders by itself.
func (s *Snapshot) markParts(named map[string]bool) {
	byID, used, served := s.ByID(), map[string]bool{}, map[string]bool{}
	uses := func(app *App) (ids []string) {
		for _, name := range app.Uses {
			ids = append(ids, s.loader.onDisk(location{checkout: app.dir.checkout, name: name}))
		}
		return ids
	}
	for _, app := range s.Apps {
		app.IsPart = true
		for _, id := range uses(app) {
			used[id] = true
		}
	}
	var serve func(*App)
	serve = func(app *App) {
		for _, id := range uses(app) {
			if inner := byID[id]; inner != nil && !served[id] {
				served[id] = true
				serve(inner)
			}
		}
	}
	keep := func(isApp func(*App) bool) {
		for _, app := range s.Apps {
			if app.IsPart && isApp(app) {
				app.IsPart = false
				serve(app)
			}
		}
	}
	keep(func(app *App) bool {
		// No mere base needs to ask for the plugin.
		marker := location{checkout: app.dir.checkout, name: path.Join(app.dir.name, ".ytt")}
		return named[app.ID] || !used[app.ID] || app.IsRendered() && !s.lacks(marker)
	})
	keep(func(app *App) bool { return !served[app.ID] })
}
