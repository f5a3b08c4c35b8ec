package fetch

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"strings"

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
	for _, maintainer := range r.Maintainers {
		if maintainer == nil {
			return false
		}
	}
	// Each is judged alone, because in an index Helm forgives two dependencies of one name.
	for _, dependency := range r.Dependencies {
		if dependency == nil || (&chart.Dependency{Alias: dependency.Alias}).Validate() != nil {
			return false
		}
	}
	return metadata.Validate() == nil
}

// fitsDigest passes over a digest that is no SHA-256, since some servers put other things there.
func (r release) fitsDigest(archive []byte) bool {
	want, err := hex.DecodeString(strings.TrimPrefix(r.Digest, "sha256:"))
	got := sha256.Sum256(archive)
	return err != nil || len(want) != len(got) || bytes.Equal(want, got[:])
}
