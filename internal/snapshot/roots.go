package snapshot

import (
	"context"
	"encoding/gob"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/appset"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/fleet"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot/worker"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func init() {
	worker.Register[findTask]()
	worker.Register[clustersTask]()
	gob.Register(findTask{})
}

// findTask looks for the Applications and ApplicationSets in a file, or below a directory.
type findTask struct {
	Root workspace.Root
	Name string
}

func (t findTask) Run(_ context.Context, s *worker.Session, found *[]fleet.Found) (err error) {
	defer s.Watch()()
	s.Stage("reading " + t.Root.Label + t.Name)
	*found, err = fleet.Find(t.Root, t.Name)
	return err
}

func (t findTask) Objects(context.Context, *worker.Session) ([]manifest.Object, error) {
	found, err := fleet.Find(t.Root, t.Name)
	return objectsOf(found), err
}

func objectsOf(found []fleet.Found) []manifest.Object {
	objects := make([]manifest.Object, len(found))
	for i := range found {
		objects[i] = found[i].Object
	}
	return objects
}

// roots returns what the named paths hold.
func (s *Snapshot) roots() ([]fleet.Found, error) {
	var roots []fleet.Found
	seen := map[string]bool{}
	for _, at := range s.loader.applications {
		if s.name != "" && s.lacks(at) {
			continue
		}
		task := findTask{s.root(at), at.name}
		found, failure := worker.Ask(s.loader.Pool, task)
		if failure != nil {
			return nil, failure
		}
		if len(found) == 0 && s.name == "" {
			return nil, fmt.Errorf("%s holds no Argo CD Application or ApplicationSet", path.Join(task.Root.Label, at.name))
		}
		objects := objectsOf(found)
		s.loader.Pool.SetOrigins(objects, task)
		for i := range found {
			at.name = found[i].File
			found[i].Object, found[i].File = objects[i], s.loader.onDisk(at)
			// Two paths may lead to one file.
			if !seen[found[i].File] {
				roots = append(roots, found[i])
			}
		}
		for _, root := range found {
			seen[root.File] = true
		}
	}
	return roots, nil
}

// guessRepository settles what a checkout stands for if it has no remote to say so: the repositories of the roots'
// sources whose paths it has, or else the first that a root names. A dry run takes a fork for its upstream too.
func (l *Loader) guessRepository(s *Snapshot, roots []fleet.Found) {
	own := s.checkouts[0]
	var sources []argocd.SourceAddress
	for _, root := range roots {
		sources = append(sources, argocd.GitSourcesIn(root.Object)...)
	}
	isOwn := func(source argocd.SourceAddress) bool { return own.StandsFor(source.RepoURL) }
	if len(own.Remotes) > 0 && (!l.OnDisk || slices.ContainsFunc(sources, isOwn)) {
		return
	}
	sources = slices.DeleteFunc(sources, func(source argocd.SourceAddress) bool {
		return slices.ContainsFunc(s.checkouts, func(other argocd.Checkout) bool { return other.StandsFor(source.RepoURL) })
	})
	here := slices.DeleteFunc(slices.Clone(sources), func(source argocd.SourceAddress) bool {
		return path.Clean(source.Path) == "." || !filepath.IsLocal(source.Path) || s.lacks(location{name: source.Path})
	})
	if len(here) == 0 && len(own.Remotes) == 0 {
		here = sources[:min(1, len(sources))]
	}
	for _, source := range here {
		own.Remotes[argocd.RepositoryKey(source.RepoURL)] = "origin"
	}
}

// clustersTask reads a file of cluster Secrets.
type clustersTask findTask

func (t clustersTask) Run(_ context.Context, s *worker.Session, clusters *[]appset.Cluster) (err error) {
	defer s.Watch()()
	s.Stage("reading " + t.Root.Label + t.Name)
	*clusters, err = fleet.ReadClusters(t.Root, t.Name)
	return err
}

// givenClusters returns those of --clusters. A fault of the base is no reason to refuse the change that fixes it.
func (s *Snapshot) givenClusters() ([]appset.Cluster, error) {
	var all []appset.Cluster
	for _, at := range s.loader.clusters {
		clusters, failure := worker.Ask(s.loader.Pool, clustersTask{s.root(at), at.name})
		if failure != nil && (s.name == "" || failure.Cause == finding.Unavailable) {
			return nil, fmt.Errorf("--clusters: %w", failure)
		}
		all = append(all, clusters...)
	}
	return all, nil
}
