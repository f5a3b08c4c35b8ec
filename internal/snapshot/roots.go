package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/appset"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/fleet"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/settings"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot/worker"
	"github.com/argocdcmp/argocd-cmp/internal/sys/fetch"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func init() { worker.Register[findTask]() }

// findTask looks for the Applications and ApplicationSets in a file, or below a directory.
type findTask struct {
	Root workspace.Root
	Name string
}

func (t findTask) Run(_ context.Context, s *worker.Session, found *fleet.Search) (err error) {
	defer s.Watch()()
	s.Stage("reading " + t.Root.Label + t.Name)
	*found, err = fleet.Find(t.Root, t.Name)
	return err
}

// start is a kustomization or a chart of Applications.
type start struct {
	fleet.Start
	dir location
	// isNamed is set for the very directory that --app names.
	isNamed bool
	// hadNoValuesFiles is set for a chart that the base renders with its own values alone.
	hadNoValuesFiles bool
	// inputs are its Applications as their files have them.
	inputs []fleet.Found
}

// findRoots searches each revision, once. The last is the base.
func findRoots(all []*Snapshot) (err error) {
	for _, s := range all {
		if s.rootFiles != nil {
			continue
		}
		if s.roots, s.starts, err = s.search(); err != nil {
			return err
		}
		s.givesRootValues = slices.ContainsFunc(s.starts, func(at start) bool { return at.isNamed && at.IsChart })
	}
	for i, at := range all[0].starts {
		all[0].starts[i].hadNoValuesFiles = slices.ContainsFunc(all[len(all)-1].starts, func(earlier start) bool {
			return earlier.File == at.File && len(earlier.ValuesFiles) == 0
		})
	}
	return nil
}

// search returns what the named paths hold, or else the whole repository.
func (s *Snapshot) search() (roots []fleet.Found, starts []start, err error) {
	l, seen := s.loader, map[string]bool{}
	for i, at := range l.applications {
		if s.name != "" && s.lacks(at) {
			continue
		}
		task := findTask{s.root(at), at.name}
		search, failure := worker.Ask(l.Pool, task)
		if failure != nil {
			return nil, nil, failure
		}
		if len(search.Found)+len(search.Starts) == 0 && s.name == "" && i < len(l.Applications) {
			return nil, nil, fmt.Errorf("%s holds no Argo CD Application or ApplicationSet", path.Join(task.Root.Label, at.name))
		}
		if s.hasOtherApps = s.hasOtherApps || search.HasOtherApps; s.name == "" && len(search.LeftOut) > 0 {
			l.Notes = append(l.Notes,
				"the Applications in "+strings.Join(search.LeftOut, ", ")+" are taken for examples; --app adds them")
		}
		search.SetOrigins(task.Root)
		inFile := map[string][]fleet.Found{}
		for _, found := range search.Found {
			name := found.File
			found.File = l.onDisk(at.with(name))
			// Two paths may lead to one file.
			if inFile[name] = append(inFile[name], found); !seen[found.File] && !found.IsInput {
				roots = append(roots, found)
			}
		}
		for name := range inFile {
			seen[l.onDisk(at.with(name))] = true
		}
		for _, found := range search.Starts {
			next := start{Start: found, dir: at.with(found.Dir()), isNamed: found.Dir() == at.name && i < len(l.Applications)}
			for _, name := range found.Inputs {
				next.inputs = append(next.inputs, inFile[name]...)
			}
			if !seen[l.onDisk(next.dir)] {
				seen[l.onDisk(next.dir)], starts = true, append(starts, next)
			}
		}
	}
	s.rootFiles = seen
	return roots, starts, nil
}

// renderStarts returns the roots that some kustomizations and charts make.
func (s *Snapshot) renderStarts(starts []start) (roots []fleet.Found) {
	type attempt struct {
		start
		values string
		app    *App
	}
	var attempts []attempt
	var varied []start
	for _, next := range starts {
		// Each values file of a chart is taken for an environment of its own, unless the user has given the values.
		if len(next.ValuesFiles) == 0 || next.isNamed && hasValues(s.planner()) {
			next.ValuesFiles = []string{""}
		} else if s.name == "" {
			if varied = append(varied, next); next.hadNoValuesFiles {
				// A first values file does not take away what was installed without one.
				next.ValuesFiles = append(slices.Clip(next.ValuesFiles), "")
			}
		}
		for _, file := range next.ValuesFiles {
			attempts = append(attempts, attempt{next, file, s.directory(next.dir)})
		}
	}
	if len(varied) > 0 {
		const note = "the chart %s%s is rendered once with each of its values files, such as %s; " +
			"--app %[1]s -f FILE gives other values"
		first, more := varied[0], ""
		if len(varied) > 1 {
			more = fmt.Sprintf(" (like %d more)", len(varied)-1)
		}
		s.loader.Notes = append(s.loader.Notes, fmt.Sprintf(note, first.Dir(), more, path.Base(first.ValuesFiles[0])))
	}
	Each(s.loader, s.phase(), attempts, func(a attempt) {
		s.render(a.app, renderTask{Planner: s.plannerOfStart(a.start, a.values), Dir: a.dir.name})
	})
	taken := map[string]bool{}
	for _, a := range attempts {
		s.startReads = append(s.startReads, a.app.Reads...)
		shown := s.root(a.dir).Label + cmp.Or(a.values, a.File)
		found := a.app.deploys()
		switch {
		case !a.app.IsRendered() && a.values == "" && len(a.ValuesFiles) > 1 && a.app.Cause() != finding.Unavailable:
			// The values that the chart needs have moved to its new files.
			continue
		case !a.app.IsRendered() && a.IsPlain && len(a.inputs) > 0 && a.app.Cause() != finding.Unavailable:
			// What fails is most often the remote base that installs Argo CD, beside a root Application.
			fresh := slices.DeleteFunc(slices.Clone(a.inputs), func(input fleet.Found) bool { return taken[input.File] })
			for i, input := range fresh {
				if i == 0 {
					input.Installs, _ = worker.Ask(s.loader.Pool, installTask{Root: s.root(a.dir), Dir: a.dir.name})
				}
				roots, taken[input.File] = append(roots, input), true
			}
			continue
		case !a.app.IsRendered():
			failure := s.loader.undecided(a.start, a.app.Failures[0])
			found = []fleet.Found{{At: manifest.Position{File: shown}, File: s.loader.onDisk(a.dir), Failure: failure}}
			s.failedStarts[shown] = a.app.Render
		case len(found) > 0:
			found[0].Beside = a.app.Objects
		}
		for _, root := range found {
			root.Dir, root.Start = s.loader.onDisk(a.dir), shown
			roots = append(roots, root)
		}
	}
	return roots
}

// plannerOfStart renders as `kustomize build` or `helm install` would, in Argo CD's namespace.
func (s *Snapshot) plannerOfStart(at start, valuesFile string) argocd.Planner {
	planner := s.planner()
	if !at.isNamed || !at.IsChart {
		planner = withoutValues(planner)
	}
	planner.Checkouts = []argocd.Checkout{
		{Root: s.root(at.dir), Revision: s.checkouts[0].Revision, Origin: s.checkouts[0].Origin},
	}
	planner.IsNative, planner.ArgoCD = !at.IsChart, planner.ArgoCD.Only()
	planner.Name, planner.Namespace = "root", cmp.Or(planner.Namespace, "argocd")
	planner.Parameters = append(slices.Clip(planner.Parameters),
		settings.Parameter{Name: "allow-empty", String: new("true")},
		settings.Parameter{Name: "kustomize-load-restrictor", String: new("repo")})
	if valuesFile != "" {
		planner.Parameters = append(planner.Parameters,
			settings.Parameter{Name: "helm-values-files", Array: []string{"/" + valuesFile}})
	}
	return planner
}

// undecided words the failure of a root. A chart that the user has said nothing about may only lack its values.
func (l *Loader) undecided(at start, failure *finding.Failure) *finding.Failure {
	if !at.IsChart || failure.Cause == finding.Skipped || at.isNamed && hasValues(l.Planner) {
		return failure
	}
	if len(l.Applications) > 0 && l.Discover {
		// The change has named the roots that its base left open.
		return &finding.Failure{Position: failure.Position, Reason: failure.Reason, Cause: finding.Skipped}
	}
	const advice = "The chart %s makes Applications, and no Application gives it values. Say in .cmp.yaml how it is " +
		"installed, or name the other roots there:\n  app: %[1]s\n  helm-values-files: [FILE]"
	return &finding.Failure{
		Position: failure.Position, Reason: failure.Reason,
		Advice: fmt.Sprintf(advice, at.Dir()), Cause: finding.Unavailable,
	}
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
		own.Remotes[fetch.RepositoryKey(source.RepoURL)] = "origin"
	}
}

// givenClusters returns those of --clusters. A fault of the base is no reason to refuse the change that fixes it.
func (s *Snapshot) givenClusters() ([]appset.Cluster, error) {
	var all []appset.Cluster
	files := s.loader.clusters
	if s.name != "" && s.loader.BaseClusters != nil {
		files = nil
		for _, name := range s.loader.BaseClusters {
			files = append(files, location{name: path.Clean(name)})
		}
	}
	for _, at := range files {
		search, failure := worker.Ask(s.loader.Pool, findTask{s.root(at), at.name})
		if all = append(all, search.Clusters...); failure == nil && len(search.Clusters) == 0 {
			reason := s.root(at).Label + at.name + " holds no Secret with the label argocd.argoproj.io/secret-type: cluster"
			if len(search.Found) > 0 && search.Found[0].Object.Data == nil {
				reason = search.Found[0].Failure.Error()
			}
			failure = &finding.Failure{Reason: reason, Cause: finding.Malformed}
		}
		if failure != nil && (s.name == "" || failure.Cause == finding.Unavailable) {
			return nil, fmt.Errorf("--clusters: %w", failure)
		}
	}
	return all, nil
}
