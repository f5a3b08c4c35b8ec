package fetch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// isExact reports whether a version names one release. To Helm, 1.2 is a range.
func isExact(version string) bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(strings.TrimPrefix(version, "="), "v"))
	return err == nil
}

// choose picks as Helm does: the release that is spelt like the request, or else the highest that satisfies it.
func choose(releases []release, version string) (release, error) {
	constraint, err := semver.NewConstraint(cmp.Or(version, "*"))
	if err != nil {
		return release{}, fmt.Errorf("%q is neither a version nor a range", version)
	}
	type candidate struct {
		release
		parsed *semver.Version
	}
	var candidates []candidate
	for _, r := range releases {
		if parsed, err := semver.NewVersion(r.Version); err == nil {
			if r.Version == version {
				return r, nil
			}
			candidates = append(candidates, candidate{r, parsed})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return b.parsed.Compare(a.parsed) })
	var newest []string
	for _, c := range candidates {
		if constraint.Check(c.parsed) {
			return c.release, nil
		}
		if len(newest) < 3 {
			newest = append(newest, c.Version)
		}
	}
	if len(newest) == 0 {
		return release{}, fmt.Errorf("no version matches %q; it has no releases", cmp.Or(version, "*"))
	}
	return release{}, fmt.Errorf("no version matches %q; the newest are %s",
		cmp.Or(version, "*"), strings.Join(newest, ", "))
}
