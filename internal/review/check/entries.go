package check

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

// entry is an app to check, and what has been found about it.
type entry struct {
	name string
	// key is the same for one app in two revisions.
	key string
	// dir is empty for an Application, and file for a directory.
	dir, file string
	// named is set for an app that was asked for outright, which counts even if it serves another.
	named bool
	// app has no sources if the entry could not be planned.
	app pipeline.App
	// gone is set for an app that only the base has.
	gone bool
	Answer
}

// tree maps paths of the work tree to those of the revision that is being read.
type tree struct {
	pipeline.Planner
	// copies is empty for the work tree. Otherwise it gives each repository root's copy.
	copies map[string]string
}

func (t tree) path(inWorkTree string) string {
	deepest := ""
	for root := range t.copies {
		if workspace.Below(inWorkTree, root) && len(root) > len(deepest) {
			deepest = root
		}
	}
	return t.copies[deepest] + inWorkTree[len(deepest):]
}

func (t tree) planner() pipeline.Planner {
	planner := t.Planner
	if planner.RepoRoot != "" {
		planner.RepoRoot = t.path(planner.RepoRoot)
	}
	return planner
}

// absent tells whether a path did not exist yet in an earlier revision.
func (t tree) absent(path string) bool {
	_, err := os.Stat(t.path(path))
	return t.copies != nil && errors.Is(err, fs.ErrNotExist)
}

// directories returns an entry for each app below the absolute dirs. A directory with none is itself one.
func (t tree) directories(dirs []string) ([]*entry, error) {
	var entries []*entry
	for _, top := range slices.DeleteFunc(slices.Clone(dirs), t.absent) {
		found, err := findApps(t.path(top))
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			found = []string{t.path(top)}
		}
		for _, dir := range found {
			e := &entry{dir: dir, key: top + dir[len(t.path(top)):]}
			if i := slices.IndexFunc(entries, func(other *entry) bool { return other.key == e.key }); i >= 0 {
				e = entries[i]
			} else {
				e.app, err = t.planner().Directory(dir)
				e.name = t.label(e.key)
				e.fail(err)
				entries = append(entries, e)
			}
			e.named = e.named || dir == t.path(top)
		}
	}
	return entries, nil
}

// label names a path of the work tree relative to its repository, or else to the working directory.
func (t tree) label(path string) string {
	existing := path
	for _, err := os.Stat(existing + "/."); err != nil; _, err = os.Stat(existing + "/.") {
		existing = filepath.Dir(existing)
	}
	root, _ := t.Root(existing)
	here, _ := workspace.Physical(".")
	relative, _ := filepath.Rel(cmp.Or(root, here), path)
	return filepath.ToSlash(relative)
}

// applications returns an entry for each Application in the absolute paths, replayed from the checkout that holds dir.
func (t tree) applications(paths []string, dir string) ([]*entry, error) {
	var entries []*entry
	for _, top := range slices.DeleteFunc(slices.Clone(paths), t.absent) {
		files, err := findApplicationFiles(t.path(top))
		if err != nil {
			return nil, err
		}
		if len(files) == 0 && t.copies == nil {
			return nil, fmt.Errorf("%s holds no Argo CD Application", t.label(top))
		}
		for _, file := range files {
			shown := t.label(top + file[len(t.path(top)):])
			applications, err := pipeline.ReadApplications(file, shown)
			if err != nil {
				entries = append(entries, &entry{name: shown, key: shown, file: shown, named: true})
				entries[len(entries)-1].fail(err)
			}
			for _, application := range applications {
				e := &entry{name: application.QualifiedName(), key: application.QualifiedName(), file: shown, named: true}
				if slices.ContainsFunc(entries, func(other *entry) bool { return other.key == e.key }) {
					// The same name may serve on several clusters.
					e.name += " (" + shown + ")"
					e.key = e.name
				}
				if e.app, err = t.planner().Application(application, t.path(dir)); errors.Is(err, argocd.ErrNotOurs) {
					e.Findings = append(e.Findings, incomplete("not checked", err))
				} else {
					e.fail(err)
				}
				entries = append(entries, e)
			}
		}
	}
	return entries, nil
}

// fail records a fault of an entry's settings, if there is one.
func (e *entry) fail(err error) {
	if err != nil {
		e.app, e.Answer = pipeline.App{}, failure(err)
	}
}
