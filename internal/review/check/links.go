package check

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot/worker"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

func init() { worker.Register[linksTask]() }

// checkLinks fails the apps of each repository that has a link out of itself, as Argo CD does whatever they read.
func (r *run) checkLinks(apps []*review.App) {
	byDir := map[string][]finding.Finding{}
	for _, a := range apps {
		roots := map[string]workspace.Root{}
		for _, source := range a.Now.App.Sources {
			for _, root := range append(slices.Collect(maps.Values(source.Native.Refs)), source.Root) {
				root = r.Now.Relocate(a.Now, root)
				roots[root.Dir] = root
			}
		}
		for _, dir := range slices.Sorted(maps.Keys(roots)) {
			if _, isKnown := byDir[dir]; !isKnown {
				byDir[dir] = r.linksOutOf(roots[dir])
			}
			a.Findings = append(a.Findings, byDir[dir]...)
		}
	}
}

func (r *run) linksOutOf(root workspace.Root) (findings []finding.Finding) {
	links, failure := worker.Ask(r.loader.Pool, linksTask{root})
	if failure != nil {
		return []finding.Finding{failure.Finding()}
	}
	for _, link := range links {
		findings = append(findings, finding.Finding{
			Code: finding.SyncRefused, Severity: finding.Error, File: link,
			Message: "this link is absolute or leads out of the repository, so Argo CD renders no app of that repository",
			Hint:    "delete it, or make it a relative link to a file in the repository",
		})
	}
	return findings
}

// linksTask finds the links that lead out of a repository.
type linksTask struct{ Root workspace.Root }

func (t linksTask) Run(_ context.Context, s *worker.Session, links *[]string) error {
	defer s.Watch()()
	s.Stage("looking for links")
	files, err := t.Root.Open()
	if err != nil {
		return err
	}
	defer files.Close()
	for dirs := []string{"."}; len(dirs) > 0; dirs = dirs[1:] {
		entries, _ := files.List(dirs[0]) // Git has nothing in a directory that cannot be read.
		for _, entry := range entries {
			name := path.Join(dirs[0], entry.Name())
			if entry.IsDir() {
				dirs = append(dirs, name)
			} else if entry.Type() == fs.ModeSymlink {
				if _, err := files.Stat(name); errors.Is(err, workspace.ErrOutside) {
					*links = append(*links, files.Display(name))
				}
			}
		}
	}
	return nil
}
