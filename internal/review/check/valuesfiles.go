package check

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/internal/review/experiment"
	"github.com/argocdcmp/argocd-cmp/internal/review/lint"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot/worker"
	"github.com/argocdcmp/argocd-cmp/internal/sys/manifestfile"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
)

func init() { worker.Register[filesTask]() }

// checkValuesFiles looks at the YAML files of the selected apps as files, each once.
func (r *run) checkValuesFiles() {
	// The base is looked at from the work tree's run, since a file may belong to another app there.
	if r.Base == nil && r.loader.Base != "" {
		return
	}
	tasks, owners := map[string]*filesTask{}, map[string]*review.App{}
	for _, a := range r.selected {
		if !a.Now.IsRendered() {
			continue
		}
		for _, source := range a.Now.App.Sources {
			for _, named := range valuesFilesOf(source) {
				r.addFiles(tasks, owners, a, named.root, named.pattern)
			}
			r.addFiles(tasks, owners, a, source.Root, "")
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(tasks)) {
		task := *tasks[dir]
		task.Taken = takenFiles(r.Now)
		found, _ := worker.Ask(r.loader.Pool, task) // The pool keeps a failure that fails the run.
		var earlier map[string][]finding.Finding
		if r.Base != nil && len(found) > 0 {
			owner := owners[task.Root.Label+slices.Min(slices.Collect(maps.Keys(found)))]
			atBase := filesTask{r.Base.Relocate(owner.Now, task.Root), task.Files, takenFiles(r.Base)}
			earlier, _ = worker.Ask(r.loader.Pool, atBase)
		}
		for _, name := range slices.Sorted(maps.Keys(found)) {
			match(found[name], earlier[name])
			for _, f := range found[name] {
				owners[task.Root.Label+name].Warn(f)
			}
		}
	}
}

// addFiles adds the files that an app read below a root: as values files those that match a pattern, or else all.
func (r *run) addFiles(
	tasks map[string]*filesTask, owners map[string]*review.App, a *review.App, root workspace.Root, pattern string,
) {
	if experiment.IsPulled(root.Label) {
		return
	}
	here := r.Now.Relocate(a.Now, root)
	if tasks[here.Dir] == nil {
		tasks[here.Dir] = &filesTask{Root: here, Files: map[string]lint.Role{}}
	}
	for _, read := range a.Now.Reads {
		isNamed, _ := path.Match(pattern, read.Name)
		if read.Root != root.Dir || !read.Whole ||
			!isNamed && (pattern != "" || !manifestfile.HasExtension(read.Name)) {
			continue
		}
		role := lint.Read
		if isNamed && a.Now.Node != nil {
			role = lint.NamedByApplication
		} else if isNamed {
			role = lint.Named
		}
		// A finding goes to an app that the change touches, if there is one.
		files, owner := tasks[here.Dir].Files, owners[here.Label+read.Name]
		if owner == nil || role > files[read.Name] || role == files[read.Name] && a.IsTouched && !owner.IsTouched {
			files[read.Name], owners[here.Label+read.Name] = role, a
		}
	}
}

// takenFiles returns patterns for the files that any app has or may have a use for. It is nil if an app that is not
// known may have one for any.
func takenFiles(s *snapshot.Snapshot) (patterns []string) {
	for _, app := range s.Apps {
		if !app.IsApp() && len(app.Failures) > 0 {
			return nil
		}
		for _, source := range app.App.Sources {
			for _, named := range valuesFilesOf(source) {
				patterns = append(patterns, named.pattern)
			}
		}
		for _, read := range app.Reads {
			if read.Whole && !isInChart(app, read.Name) {
				patterns = append(patterns, read.Name)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(patterns)))
}

// isInChart tells whether a file lies at the top of an app's chart, where Helm loads it whether or not it is named.
func isInChart(app *snapshot.App, name string) bool {
	return app.IsRendered() && slices.ContainsFunc(app.App.Sources, func(source render.Source) bool {
		return len(source.HelmValuesFiles) > 0 && path.Dir(name) == path.Clean(source.Dir)
	})
}

type namedFiles struct {
	root    workspace.Root
	pattern string
}

// valuesFilesOf returns the values files that a source names.
func valuesFilesOf(source render.Source) (all []namedFiles) {
	for _, written := range slices.Concat(source.HelmValuesFiles, source.YttValuesFiles) {
		reference, _ := sops.ParseReference(written) // The render reports a fault.
		named := namedFiles{source.Root, path.Join(source.Dir, reference.Path)}
		ref, rest, _ := strings.Cut(reference.Path, "/")
		if other, isRef := source.Native.Refs[ref]; isRef {
			named = namedFiles{other, path.Clean(rest)}
		} else if ref == "" {
			named.pattern = path.Clean(rest)
		}
		all = append(all, named)
	}
	return all
}

// filesTask checks some files of one repository.
type filesTask struct {
	Root  workspace.Root
	Files map[string]lint.Role
	Taken []string
}

// Run gives the findings by the file that led to them.
func (t filesTask) Run(_ context.Context, s *worker.Session, found *map[string][]finding.Finding) error {
	defer s.Watch()()
	files, err := t.Root.Open()
	if err != nil {
		return err
	}
	defer files.Close()
	*found = lint.Files(files, t.Files, t.Taken)
	return nil
}
