package catalog

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// SyncDirName is where a repository keeps the spec schemas of its sync plugins.
const SyncDirName = "schema/openstack-sync"

// Cluster is what other apps and sources tell about the kinds of the cluster that some objects are bound for.
type Cluster struct {
	// CRDs holds the CRDs that each app renders, by its name.
	CRDs     map[string][]manifest.Object
	SpecDirs []SpecDir
}

// SpecDir is a directory of spec schemas in any repository.
type SpecDir struct {
	Files Files
	Name  string
}

func (c *Catalog) addCluster(cluster Cluster) error {
	for _, app := range slices.Sorted(maps.Keys(cluster.CRDs)) {
		for _, object := range cluster.CRDs[app] {
			c.addRendered(object, "of the app "+app)
		}
	}
	for _, dir := range cluster.SpecDirs {
		if err := c.elsewhere.addDir(dir.Files, dir.Name); err != nil {
			return err
		}
	}
	return nil
}

// IsSpecOf tells whether a file's name makes it a spec schema of a kind.
func IsSpecOf(file, kind string) bool {
	words, _, _ := strings.Cut(path.Base(file), ".")
	return isSpecFile(file) && fold(words) == fold(kind)
}
