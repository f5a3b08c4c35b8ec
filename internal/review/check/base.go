package check

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v3/pkg/chart"
	"sigs.k8s.io/yaml"

	"github.com/argocdcmp/argocd-cmp/internal/sys/git"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

// copyBase copies the checkouts as they were at the base revision.
func (r *run) copyBase() (*tree, error) {
	base := &tree{planner: r.Planner, phase: "rendering " + r.Base, copies: map[string]string{}}
	for _, dir := range r.Dirs {
		root, err := r.Planner.Root(dir)
		if err == nil && root == "" {
			err = fmt.Errorf("%s is in no git repository", dir)
		}
		if err == nil {
			err = r.copyCheckout(base, root, r.Base)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := r.copyOtherCheckouts(base); err != nil {
		return nil, err
	}
	base.planner.Repos = withCheckouts(r.Planner.Repos, base.path)
	if r.Planner.RepoRoot != "" {
		base.planner.RepoRoot = base.path(r.Planner.RepoRoot)
	}
	return base, nil
}

// copyOtherCheckouts copies those that --repo names. One that lacks the revision is the same at the base as now.
func (r *run) copyOtherCheckouts(base *tree) error {
	refs := map[string]string{}
	for _, entry := range r.RepoBases {
		url, ref, _ := strings.Cut(entry, "=")
		isGiven := func(repo string) bool { return strings.HasPrefix(repo, url+"=") }
		if refs[url] = ref; ref == "" || !slices.ContainsFunc(r.Planner.Repos, isGiven) {
			return fmt.Errorf("--repo-base takes URL=REF, with a URL that --repo names, and not %s", redact.URL(entry))
		}
	}
	for _, entry := range r.Planner.Repos {
		url, dir, _ := strings.Cut(entry, "=")
		root, err := workspace.FindRoot(dir)
		if err != nil {
			continue
		}
		ref := cmp.Or(refs[url], r.Base)
		if root != "" {
			if _, unknown := r.git(root).Commit(r.ctx, ref); unknown == nil || refs[url] != "" {
				if err := r.copyCheckout(base, root, ref); err != nil {
					return err
				}
			}
		}
		if base.copies[root] == "" || base.copies[root] == root || base.lacks(dir) {
			base.copies[dir] = dir
			note := "the checkout of %s has no revision %s, so it counts as unchanged; name one with --repo-base"
			r.notes = append(r.notes, fmt.Sprintf(note, redact.URL(url), ref))
		}
	}
	return nil
}

func (r *run) git(dir string) git.Runner {
	runner := git.In(dir, r.Planner.Environ)
	if r.Operator.Network.Offline {
		return runner.Offline()
	}
	return runner
}

func (r *run) copyCheckout(base *tree, root, ref string) error {
	if base.copies[root] != "" {
		return nil
	}
	scratch, err := r.pool.Scratch()
	if err != nil {
		return err
	}
	copied, err := r.git(root).Copy(r.ctx, ref, scratch)
	if err != nil {
		return err
	}
	base.copies[root] = copied.Dir
	for _, dir := range copied.Unfilled {
		submodule := lackedSubmodule{dir: base.inWorkTree(dir), name: strings.TrimPrefix(dir, copied.Dir+"/")}
		base.lacked, r.notes = append(base.lacked, submodule), append(r.notes, submodule.String())
	}
	return r.lendArchives(root, copied.Dir)
}

// lendArchives gives the copy each chart archive that git does not track, if the copy asks for that version.
// With charts/ ignored and no network, the base could not be rendered otherwise.
func (r *run) lendArchives(root, copied string) error {
	untracked, err := r.git(root).Run(r.ctx, "ls-files", "--others", "-z", "--", ":(glob)**/charts/*.tgz")
	if err != nil {
		return err
	}
	from, err := workspace.Confined(root)
	if err != nil {
		return err
	}
	defer from.Close()
	into, err := os.OpenRoot(copied)
	if err != nil {
		return err
	}
	defer into.Close()
	for name := range strings.SplitSeq(untracked, "\x00") {
		if _, err := into.Lstat(name); err == nil || !asksFor(into, name) {
			continue
		}
		// Without the archive, the base's render says what it lacks.
		if archive, err := from.Read(name); err == nil && into.MkdirAll(filepath.Dir(name), 0o700) == nil {
			_ = into.WriteFile(name, archive, 0o600)
		}
	}
	return nil
}

// asksFor tells whether the chart above an archive's name depends on the version that the name gives.
func asksFor(tree *os.Root, archive string) bool {
	dir := filepath.Dir(filepath.Dir(archive))
	for _, file := range []string{"Chart.lock", "requirements.lock", "requirements.yaml", "Chart.yaml"} {
		text, err := tree.ReadFile(filepath.Join(dir, file))
		var listed chart.Lock
		if err != nil || yaml.Unmarshal(workspace.Text(text), &listed) != nil {
			continue
		}
		return slices.ContainsFunc(listed.Dependencies, func(dependency *chart.Dependency) bool {
			return dependency != nil && provides(filepath.Base(archive), dependency)
		})
	}
	return false
}

func provides(archive string, dependency *chart.Dependency) bool {
	written, isNamed := strings.CutPrefix(strings.TrimSuffix(archive, ".tgz"), dependency.Name+"-")
	version, versionErr := semver.NewVersion(written)
	wanted, wantedErr := semver.NewConstraint(cmp.Or(dependency.Version, "*"))
	// An archive of a chart in the repository shows that chart as it is now.
	isLocal := strings.HasPrefix(dependency.Repository, "file://")
	return isNamed && !isLocal && versionErr == nil && wantedErr == nil && wanted.Check(version)
}
