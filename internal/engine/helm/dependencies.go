package helm

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v3/pkg/chart"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/fetch"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

// complete stands in for `helm dependency build`, which Argo CD runs only if a dependency is missing by name.
func (c *Chart) complete(
	ctx context.Context, loaded *chart.Chart, ws *workspace.Workspace, dir string, parents []string,
) error {
	vendored := loaded.Dependencies()
	isMissing := func(d *chart.Dependency) bool { return !holds(loaded, d.Name) }
	if !slices.ContainsFunc(loaded.Metadata.Dependencies, isMissing) {
		return nil
	}
	wanted, err := c.pinned(loaded)
	if err != nil {
		return err
	}
	// Helm deletes the archives that it no longer needs, and leaves a directory that Chart.yaml does not name.
	all := slices.DeleteFunc(slices.Clone(vendored), func(sub *chart.Chart) bool {
		return c.packed[sub] || names(wanted, sub)
	})
	for n, dependency := range wanted {
		if slices.ContainsFunc(wanted[:n], func(d *chart.Dependency) bool {
			return d.Name == dependency.Name && d.Version == dependency.Version
		}) {
			continue
		}
		var sub *chart.Chart
		if i := slices.IndexFunc(vendored, func(sub *chart.Chart) bool { return stays(sub, dependency) }); i >= 0 {
			sub = vendored[i]
		} else if sub, err = c.obtain(ctx, dependency, ws, dir, parents); err == nil {
			err = asChart(dependency).Check(sub.Metadata)
		}
		if skip, isSkip := errors.AsType[*finding.Failure](err); isSkip {
			skip.Position = c.at(loaded, chartFile)
			return skip
		} else if err != nil {
			return input.Errorf(c.at(loaded, chartFile), "dependency %s: %v", dependency.Name, err)
		}
		if !slices.ContainsFunc(all, func(other *chart.Chart) bool { return byNameThenNewest(other, sub) == 0 }) {
			all = append(all, sub)
		}
	}
	// An alias takes the first chart that fits its range, which must not be the older one that another alias pins.
	slices.SortStableFunc(all, byNameThenNewest)
	loaded.SetDependencies(all...)
	return nil
}

// names tells whether one of the dependencies has a chart's name.
func names(dependencies []*chart.Dependency, sub *chart.Chart) bool {
	return slices.ContainsFunc(dependencies, func(d *chart.Dependency) bool { return d.Name == sub.Name() })
}

func asChart(dependency *chart.Dependency) fetch.Chart {
	return fetch.Chart{Repository: dependency.Repository, Name: dependency.Name, Version: dependency.Version}
}

// stays tells whether a vendored chart would still be there after the build. Helm replaces every archive that has a
// repository, and only a remote one of the very same version is sure to come back unchanged.
func stays(sub *chart.Chart, dependency *chart.Dependency) bool {
	isSameRemote := !strings.HasPrefix(dependency.Repository, "file://") && sub.Metadata.Version == dependency.Version
	return asChart(dependency).Check(sub.Metadata) == nil && (dependency.Repository == "" || isSameRemote)
}

// byNameThenNewest orders charts. Helm's loader has checked that each version is one.
func byNameThenNewest(a, b *chart.Chart) int {
	newestFirst := semver.MustParse(b.Metadata.Version).Compare(semver.MustParse(a.Metadata.Version))
	return cmp.Or(strings.Compare(a.Name(), b.Name()), newestFirst)
}

func (c *Chart) obtain(
	ctx context.Context, dependency *chart.Dependency, ws *workspace.Workspace, dir string, parents []string,
) (*chart.Chart, error) {
	written, local := strings.CutPrefix(dependency.Repository, "file://")
	switch {
	case dependency.Repository == "":
		return nil, errors.New("it is not in charts/, and names no repository")
	case !local:
		return c.pull(ctx, asChart(dependency))
	}
	name, err := ws.Reach(dir, written)
	if err == nil {
		name, err = ws.Real(name)
	}
	if err == nil {
		_, err = ws.Stat(path.Join(name, chartFile))
	}
	if err != nil {
		return nil, err
	}
	if parents = append(slices.Clip(parents), dir); slices.Contains(parents, name) {
		return nil, fmt.Errorf("%s depends on itself", ws.Display(name))
	}
	return c.load(ctx, ws, name, parents)
}

func holds(of *chart.Chart, name string) bool {
	return slices.ContainsFunc(of.Dependencies(), func(sub *chart.Chart) bool { return sub.Name() == name })
}

// keepsOwnName tells whether Helm renders a dependency under its chart's name and not under its alias, as it does if
// Chart.yaml gives no version.
func keepsOwnName(of *chart.Chart, dependency *chart.Dependency) bool {
	isUnclaimed := func(sub *chart.Chart) bool {
		return !names(of.Metadata.Dependencies, sub)
	}
	return dependency.Alias != "" && dependency.Version == "" && slices.ContainsFunc(of.Dependencies(), isUnclaimed)
}

// checkEnabled runs once conditions and aliases are applied. Helm would leave out a subchart that is missing
// further down, or whose alias finds no matching version, without a word.
func (c *Chart) checkEnabled(of *chart.Chart) error {
	for _, dependency := range of.Metadata.Dependencies {
		if holds(of, dependency.Name) || keepsOwnName(of, dependency) {
			continue
		}
		err := input.Errorf(c.at(of, chartFile),
			"dependency %s %s is missing from charts/; run `helm dependency build`",
			dependency.Name, dependency.Version)
		if c.loader.Version == "" {
			return err
		}
		// Argo CD's own Helm syncs the app all the same.
		log.Print("Helm leaves out a subchart: ", err)
	}
	for _, sub := range of.Dependencies() {
		if err := c.checkEnabled(sub); err != nil {
			return err
		}
	}
	return nil
}

// pinned returns the lock's dependencies if there is a lock, else those of Chart.yaml.
func (c *Chart) pinned(of *chart.Chart) ([]*chart.Dependency, error) {
	if of.Lock == nil {
		return of.Metadata.Dependencies, nil
	}
	var declared []*chart.Dependency
	for _, dependency := range of.Metadata.Dependencies {
		resolved := *dependency
		var err error
		if resolved.Repository, err = c.loader.Remote.RepositoryURL(dependency.Repository); err != nil {
			return nil, input.Errorf(c.at(of, chartFile), "dependency %s: %v", dependency.Name, err)
		}
		declared = append(declared, &resolved)
	}
	// These are what Helm 3 and Helm 2 take the digest of. Neither can fail to encode.
	current, _ := json.Marshal([2][]*chart.Dependency{declared, of.Lock.Dependencies})
	old, _ := json.Marshal(map[string][]*chart.Dependency{"dependencies": declared})
	matches := func(data []byte) bool { return of.Lock.Digest == fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }
	isCurrent := matches(current) || of.Metadata.APIVersion == chart.APIVersionV1 && matches(old)
	if !isCurrent || slices.Contains(of.Lock.Dependencies, nil) {
		return nil, input.Errorf(c.at(of, chartFile),
			"the lock file is out of date; run `helm dependency update` and commit it")
	}
	return of.Lock.Dependencies, nil
}

// charts returns a chart's dependencies at any depth, and then the chart.
func charts(of *chart.Chart) (all []*chart.Chart) {
	for _, sub := range of.Dependencies() {
		all = append(all, charts(sub)...)
	}
	return append(all, of)
}
