package fetch

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v3/pkg/chart"
)

// release is one version of a chart, as an index lists it. A registry gives only the version.
type release struct {
	Version string   `json:"version" yaml:"version"`
	URLs    []string `json:"urls" yaml:"urls"`
	Digest  string   `json:"digest" yaml:"digest"`

	// Helm passes over an entry in which one of these is wrong.
	Name         string               `json:"name" yaml:"name"`
	Type         string               `json:"type" yaml:"type"`
	Maintainers  []any                `json:"maintainers" yaml:"maintainers"`
	Dependencies []*releaseDependency `json:"dependencies" yaml:"dependencies"`
}

type releaseDependency struct {
	Alias string `json:"alias" yaml:"alias"`
}

// isValid asks Helm whether it would keep the entry when it reads an index.
func (r release) isValid() bool {
	metadata := chart.Metadata{APIVersion: chart.APIVersionV1, Name: r.Name, Version: r.Version, Type: r.Type}
	// Each is judged alone, because in an index Helm forgives two dependencies of one name.
	for _, dependency := range r.Dependencies {
		if dependency == nil || (&chart.Dependency{Alias: dependency.Alias}).Validate() != nil {
			return false
		}
	}
	return !slices.Contains(r.Maintainers, nil) && metadata.Validate() == nil
}

// fitsDigest passes over a digest that is no SHA-256, since some servers put other things there.
func (r release) fitsDigest(archive []byte) bool {
	want, err := hex.DecodeString(strings.TrimPrefix(r.Digest, "sha256:"))
	got := sha256.Sum256(archive)
	return err != nil || len(want) != len(got) || bytes.Equal(want, got[:])
}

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
