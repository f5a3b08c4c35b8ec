package snapshot

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/fleet"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot/worker"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
)

func init() { worker.Register[directoriesTask]() }

// findDirectories renders each app below some directories. A directory with none is itself one. Where the roots
// were discovered, it adds each directory with .ytt that no Application reaches.
func (s *Snapshot) findDirectories(tops []location) error {
	l, named := s.loader, map[string]bool{}
	seen, _ := s.dirsOfApps(s.Apps)
	// Beside a first or a last Application, the directories that it accounts for are there only to be compared. So are
	// those that do not render, and the whole repository as one app.
	isMixed, served := l.comparesDirectories && len(s.Apps) > 0, map[string]bool{}
	if isMixed {
		served, seen = seen, served
		maps.Copy(served, s.rootFiles)
	}
	var apps []*App
	search := func(top location, onlyYtt bool) error {
		found, failure := worker.Ask(l.Pool, directoriesTask{s.root(top), top.name})
		if failure != nil {
			return failure
		}
		if named[l.onDisk(top)] = !onlyYtt; len(found) == 0 && !onlyYtt {
			served[l.onDisk(top)] = isMixed && top.name == "."
			if found = []string{top.name}; l.Discover && !l.HasApplications && s.name == "" {
				l.Notes = append(l.Notes, "no Application, kustomization, chart or .ytt was found, so all files are one app")
			}
		}
		for _, name := range found {
			app := s.directory(top.with(name))
			if !seen[app.ID] && (!onlyYtt || s.hasMarker(app) && !s.rootFiles[app.ID]) {
				seen[app.ID], apps = true, append(apps, app)
			}
		}
		return nil
	}
	for _, top := range tops {
		if !s.lacks(top) {
			if err := search(top, false); err != nil {
				return err
			}
		}
	}
	if l.Discover && l.HasApplications && !l.NoRender {
		if err := search(location{name: "."}, true); err != nil {
			return err
		}
	}
	s.renderDirectories(apps)
	deploys := func(app *App) bool { return len(app.deploys()) > 0 }
	if i := slices.IndexFunc(apps, deploys); i >= 0 && !l.HasApplications && s.name == "" {
		l.Notes = append(l.Notes, "the Applications in "+apps[i].Name+" are not followed; --app follows them")
	}
	s.markParts(apps, named)
	for _, app := range apps {
		app.IsPart = app.IsPart || served[app.ID] || isMixed && !app.IsRendered() && !s.hasMarker(app)
	}
	s.Apps = append(s.Apps, apps...)
	s.gather(s.Apps)
	return nil
}

// nameDirectories tells a directory from an Application of the same name, in any revision.
func nameDirectories(all []*Snapshot) {
	taken := map[string]bool{}
	for _, s := range all {
		for _, app := range s.Apps {
			taken[app.Name] = taken[app.Name] || app.Node != nil
		}
	}
	for _, s := range all {
		for _, app := range s.Apps {
			if app.Node == nil && taken[app.Name] {
				app.Name += " (directory)"
			}
		}
	}
}

// hasMarker tells whether a directory asks for the plugin, which no mere base needs to do.
func (s *Snapshot) hasMarker(app *App) bool {
	return !s.lacks(app.dir.with(path.Join(app.dir.name, ".ytt")))
}

func (s *Snapshot) directory(dir location) *App {
	id := s.loader.onDisk(dir)
	return &App{ID: id, Name: path.Join(s.root(dir).Label, dir.name), Cluster: id, dir: dir}
}

// renderDirectories renders one again if it asked for an API of its own CRDs. APIs are only ever added, so that ends.
func (s *Snapshot) renderDirectories(apps []*App) {
	for pending := apps; len(pending) > 0; {
		Each(s.loader, s.phase(), pending, func(app *App) {
			planner := s.planner()
			if s.loader.HasApplications && !s.loader.comparesDirectories {
				planner = withoutValues(planner)
			}
			planner.Checkouts = []argocd.Checkout{{Root: app.dir.outside}}
			if app.dir.checkout >= 0 {
				planner.Checkouts[0] = s.checkouts[app.dir.checkout]
			}
			s.render(app, renderTask{Planner: planner, Dir: app.dir.name})
		})
		pending = slices.DeleteFunc(s.gather(slices.Concat(s.Apps, apps)), func(app *App) bool { return app.Node != nil })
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
	text, _ := files.ReadText(name) // The render reports a file that cannot be read.
	return fleet.ReadBuildFile(text).IsPart()
}

// markParts marks the directories that only serve another. Of a circle of them that serve each other, one stays.
// A directory counts as an app all the same if it was named, or if it has .ytt and renders by itself.
func (s *Snapshot) markParts(apps []*App, named map[string]bool) {
	byID, used, served := (&Snapshot{Apps: apps}).ByID(), map[string]bool{}, map[string]bool{}
	uses := func(app *App) (ids []string) {
		for _, name := range app.Uses {
			ids = append(ids, s.loader.onDisk(app.dir.with(name)))
		}
		return ids
	}
	for _, app := range apps {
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
		for _, app := range apps {
			if app.IsPart && isApp(app) {
				app.IsPart = false
				serve(app)
			}
		}
	}
	keep(func(app *App) bool { return named[app.ID] || !used[app.ID] || app.IsRendered() && s.hasMarker(app) })
	keep(func(app *App) bool { return !served[app.ID] })
}
