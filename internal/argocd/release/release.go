// Package release names the releases of Argo CD that we know. It imports nothing else of Argo CD's group, so that
// validation can use it.
package release

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/util/version"
)

// The minor versions of Argo CD 3 that we know.
const (
	Oldest = 2
	Newest = 5
)

// Release is a minor release of Argo CD 3. The zero Release is not known, and is taken for the newest.
type Release struct{ Minor int }

// Parse reads a version such as v3.4.1. One that is older or newer than all that we know counts as the nearest.
func Parse(written string) (Release, error) {
	parsed, err := version.ParseGeneric(written)
	switch {
	case err != nil:
		return Release{}, fmt.Errorf("%q is not a version of Argo CD such as 3.4", written)
	case parsed.Major() < 3:
		return Release{Oldest}, nil
	case parsed.Major() > 3:
		return Release{Newest}, nil
	}
	return Release{min(max(int(parsed.Minor()), Oldest), Newest)}, nil
}

// OfChart returns the release that a version of the chart argo-cd installs. It is a guess for a range of versions.
func OfChart(written string) Release {
	parsed, err := version.ParseSemantic(written)
	if err != nil {
		return Release{}
	}
	found := Release{Oldest}
	// These are the first charts of each release after the oldest.
	for _, first := range []string{"9.4.0", "9.5.12", "10.3.0"} {
		if parsed.AtLeast(version.MustParseSemantic(first)) {
			found.Minor++
		}
	}
	return found
}

// IsGuess tells whether nothing has said which release it is.
func (r Release) IsGuess() bool { return r.Minor == 0 }

// AtLeast tells whether the release has what came with 3.minor.
func (r Release) AtLeast(minor int) bool { return cmp.Or(r.Minor, Newest) >= minor }

func (r Release) String() string { return fmt.Sprint("3.", cmp.Or(r.Minor, Newest)) }

// Helm returns the version of Helm that the release ships.
func (r Release) Helm() string {
	switch {
	case r.AtLeast(5):
		return "4.2.1"
	case r.AtLeast(3):
		return "3.19.4"
	}
	return "3.18.4"
}
