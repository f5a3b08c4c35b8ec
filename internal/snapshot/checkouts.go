package snapshot

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/fetch"
	"github.com/argocdcmp/argocd-cmp/internal/sys/git"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

// location is a path of the command line.
type location struct {
	// checkout is the index of the one that holds the path, or -1 if the path lies below outside.
	checkout int
	outside  workspace.Root
	name     string
}

func (at location) with(name string) location {
	at.name = name
	return at
}

// root returns the directory below which this revision has a path.
func (s *Snapshot) root(at location) workspace.Root {
	if at.checkout < 0 {
		return at.outside
	}
	return s.checkouts[at.checkout].Root
}

// repositories returns where this revision's sources come from.
func (s *Snapshot) repositories() argocd.Repositories {
	return argocd.Repositories{Checkouts: s.checkouts, Network: s.loader.Planner.Network}
}

// onDisk returns a path as the disk has it, which is the same for both revisions.
func (l *Loader) onDisk(at location) string {
	if at.checkout < 0 {
		return filepath.Join(at.outside.Dir, at.name)
	}
	return filepath.Join(l.checkouts[at.checkout].Clone, at.name)
}

// lacks tells whether the revision has nothing at a path.
func (s *Snapshot) lacks(at location) bool {
	return !workspace.Exists(filepath.Join(s.root(at).Dir, at.name))
}

// findCheckouts finds those of the directories, and adds those of --repo.
func (l *Loader) findCheckouts() error {
	indexOf := func(root string) int {
		return slices.IndexFunc(l.checkouts, func(checkout argocd.Checkout) bool { return checkout.Clone == root })
	}
	for _, dir := range l.Dirs {
		root, err := workspace.RootOf(dir, l.RepoRoot)
		if err != nil {
			return err
		}
		name, err := workspace.NameIn(root, dir)
		if err != nil && len(l.Applications) == 0 {
			return err
		}
		if indexOf(root) < 0 {
			checkout := argocd.NewCheckout(root)
			if found, _ := workspace.FindRoot(dir); found == "" && l.RepoRoot == "" && name == "." && !l.OnDisk {
				// Nothing else tells the files of two such directories apart.
				checkout.Label = strings.TrimPrefix(filepath.Clean(dir)+"/", "./")
			}
			l.checkouts = append(l.checkouts, checkout)
		}
		l.dirs = append(l.dirs, location{checkout: indexOf(root), name: name})
	}
	for _, entry := range l.Repos {
		url, dir, found := strings.Cut(entry, "=")
		if !found {
			return errors.New("--repo takes URL=DIR")
		}
		// A checkout that is missing fails only the apps that need it.
		if physical, err := workspace.Physical(dir); err == nil {
			dir = physical
		}
		checkout, key := argocd.NewCheckout(dir), fetch.RepositoryKey(url)
		remote := cmp.Or(checkout.Remotes[key], "origin")
		if indexOf(dir) < 0 {
			checkout.Remotes = map[string]string{}
			l.checkouts = append(l.checkouts, checkout)
		}
		l.checkouts[indexOf(dir)].Remotes[key] = remote
	}
	return nil
}

// locate finds some paths of the command line. What a pipe gives is kept in the store, since it gives it only once.
func (l *Loader) locate(paths []string) ([]location, error) {
	var all []location
	for _, written := range paths {
		path, err := workspace.Named(l.ctx, written, l.checkouts[0].Clone, l.Planner.Network.Store, l.Operator.Limits.Timeout)
		if errors.Is(err, workspace.ErrTimedOut) {
			return nil, finding.FailureOf(err, finding.Unavailable)
		} else if err != nil {
			return nil, err
		}
		outside := workspace.Root{Dir: filepath.Dir(path), Label: filepath.Dir(filepath.Clean(written)) + "/"}
		at, deepest := location{checkout: -1, outside: outside, name: filepath.Base(path)}, ""
		if workspace.IsDir(path) {
			at.outside, at.name = workspace.Root{Dir: path, Label: filepath.Clean(written) + "/"}, "."
		}
		for i, checkout := range l.checkouts {
			if name, err := workspace.NameIn(checkout.Clone, path); err == nil && len(checkout.Clone) > len(deepest) {
				at, deepest = location{checkout: i, name: name}, checkout.Clone
			}
		}
		all = append(all, at)
	}
	return all, nil
}

func (l *Loader) git(checkout argocd.Checkout) git.Runner {
	runner := git.In(checkout.Clone, l.Operator.Network.Environ)
	if l.Operator.Network.Offline {
		return runner.Offline()
	}
	return runner
}

func (l *Loader) newSnapshot(name string) *Snapshot {
	return &Snapshot{
		loader: l, name: name, checkouts: slices.Clone(l.checkouts),
		Clusters: map[string]*Cluster{}, failedStarts: map[string]*Render{},
	}
}

// workTree returns what Argo CD would see after a commit of the work tree. Without git, that is the disk.
func (l *Loader) workTree() (*Snapshot, error) {
	s := l.newSnapshot("")
	for i, checkout := range l.checkouts {
		if l.OnDisk || !l.git(checkout).Tracks(l.ctx) {
			continue
		}
		tree, err := l.git(checkout).WorkTree(l.ctx, l.Planner.Network.Store)
		if err != nil {
			return nil, err
		}
		l.checkouts[i].Branches = l.git(checkout).Branches(l.ctx, l.Base)
		if err := s.use(i, tree); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// base returns the revision at which the change began.
func (l *Loader) base(now *Snapshot) (*Snapshot, error) {
	refs := map[int]string{}
	for _, entry := range l.RepoBases {
		url, ref, _ := strings.Cut(entry, "=")
		i := slices.IndexFunc(l.checkouts, func(checkout argocd.Checkout) bool { return checkout.StandsFor(url) })
		if refs[i] = ref; ref == "" || i < 0 {
			return nil, fmt.Errorf("--repo-base takes URL=REF, with a URL that --repo names, and not %s", redact.URL(entry))
		}
	}
	s := l.newSnapshot(l.Base)
	for i, checkout := range l.checkouts {
		runner, isOwn := l.git(checkout), slices.ContainsFunc(l.dirs, func(dir location) bool { return dir.checkout == i })
		if root, _ := workspace.FindRoot(checkout.Clone); root == "" && isOwn {
			return nil, fmt.Errorf("%s is in no git repository", checkout.Clone)
		}
		// Only a name means the same in two repositories. HEAD^ is another change in each.
		if !isOwn && refs[i] == "" && (checkout.Branches == nil || runner.FullName(l.ctx, l.Base) == "") {
			const note = "the checkout of %s has no branch or tag %s, so it counts as unchanged; name one with --repo-base"
			l.Notes = append(l.Notes, fmt.Sprintf(note, slices.Min(slices.Collect(maps.Keys(checkout.Remotes))), l.Base))
			s.checkouts[i] = now.checkouts[i]
			continue
		}
		commit, err := runner.MergeBase(l.ctx, cmp.Or(refs[i], l.Base))
		if err != nil {
			return nil, err
		}
		if i == 0 {
			if l.changed, err = runner.Changed(l.ctx, commit); err != nil {
				return nil, err
			}
		}
		tree, err := runner.Export(l.ctx, commit, l.Planner.Network.Store)
		if err == nil {
			err = s.use(i, tree)
		}
		if err != nil {
			return nil, err
		}
	}
	return s, nil
}

// use takes a tree for a checkout, and lends it the files outside Git that count all the same. The checkout keeps
// its commit, so that a change of revision alone changes no object.
func (s *Snapshot) use(i int, tree git.Tree) error {
	checkout := s.loader.checkouts[i]
	checkout.Dir, checkout.Lacking = tree.Dir, tree.Lacking
	s.checkouts[i] = checkout
	if tree.Dir == checkout.Clone {
		return nil
	}
	return s.lend(i, tree)
}
