package snapshot

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v3/pkg/chart"
	"sigs.k8s.io/yaml"

	"github.com/argocdcmp/argocd-cmp/internal/sys/git"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

// lend gives a tree the ignored files that the command line names, and each chart archive outside Git that is only
// a cache of the version which the tree asks for.
func (s *Snapshot) lend(i int, tree git.Tree) error {
	l, runner := s.loader, s.loader.git(s.checkouts[i])
	lent, err := runner.Ignored(l.ctx, s.namedPathspecs(i)...)
	if err != nil {
		return err
	}
	archives, err := runner.Untracked(l.ctx, ":(glob)**/charts/*.tgz")
	if err != nil {
		return err
	}
	files, err := s.checkouts[i].Open()
	if err != nil {
		return err
	}
	defer files.Close()
	for _, archive := range archives {
		if asksFor(files, archive, l.Operator.Network.Offline) {
			lent = append(lent, archive)
		}
	}
	return runner.Lend(tree, lent)
}

// namedPathspecs matches what the command line names in a checkout, and this revision lacks.
func (s *Snapshot) namedPathspecs(i int) (pathspecs []string) {
	l := s.loader
	for _, at := range slices.Concat(l.dirs, l.applications, l.clusters) {
		if at.checkout == i && s.lacks(at) {
			pathspecs = append(pathspecs, ":(literal)"+at.name)
		}
	}
	flags := l.Planner.Flags().Sources[0]
	for _, written := range slices.Concat(flags.HelmValuesFiles, flags.YttValuesFiles, flags.YttFiles, flags.Schemas) {
		// Such a path is relative to each app's directory, so only its end is known.
		if name := path.Clean("/" + strings.TrimPrefix(written, sops.Scheme)); name != "/" {
			pathspecs = append(pathspecs, ":(glob)**"+name, ":(glob)**"+name+"/**")
		}
	}
	return pathspecs
}

// asksFor tells whether the chart above an archive's name depends on the version that the name gives. Any version
// in a range will do only where the newest cannot be fetched.
func asksFor(files *workspace.Workspace, archive string, isOffline bool) bool {
	provides := func(dependency *chart.Dependency) bool {
		// An archive of a chart in the repository shows that chart as it once was.
		if dependency == nil || strings.HasPrefix(dependency.Repository, "file://") {
			return false
		}
		written, isNamed := strings.CutPrefix(strings.TrimSuffix(path.Base(archive), ".tgz"), dependency.Name+"-")
		version, versionErr := semver.NewVersion(written)
		wanted, wantedErr := semver.NewConstraint(cmp.Or(dependency.Version, "*"))
		_, isRange := semver.StrictNewVersion(strings.TrimPrefix(dependency.Version, "v"))
		return isNamed && versionErr == nil && wantedErr == nil && wanted.Check(version) && (isRange == nil || isOffline)
	}
	for _, file := range []string{"Chart.lock", "requirements.lock", "requirements.yaml", "Chart.yaml"} {
		text, err := files.ReadText(path.Join(archive, "../..", file))
		var listed chart.Lock
		if err == nil && yaml.Unmarshal(text, &listed) == nil {
			return slices.ContainsFunc(listed.Dependencies, provides)
		}
	}
	return false
}
