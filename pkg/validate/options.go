package validate

import (
	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Options says where schemas come from and what findings do. The zero value enforces the built-in schemas.
type Options struct {
	// Files is the tree that a repository's schemas are read from. It is nil if there is no repository.
	Files catalog.Files
	// AppDir is the name in Files at which the search for schema/openstack-sync starts.
	AppDir string
	// Dirs, if set, gives each object an AppDir of its own.
	Dirs []string
	// Schemas are names in Files: files or directories of CRDs and JSON Schemas. One may also be the URL of a file
	// of CRDs, or a URL with kubeconform's placeholders.
	Schemas []string
	// Fetch returns the file at such a URL, or fs.ErrNotExist. It must be safe for concurrent use. If it is nil,
	// a URL is an error.
	Fetch func(url string) ([]byte, error)
	// SchemaDirs are the operator's directories of the same, as paths of the operating system.
	SchemaDirs []string
	// Before runs parallel to the objects, and holds the earlier self of each, or no Data where it has none.
	// The rules for an update then apply to each pair that differs.
	Before []manifest.Object
	// Level is the app's choice. Floor is the lowest level that an app or an object may choose.
	Level, Floor finding.Level
	// Namespace is given to objects that name none.
	Namespace string
	// APIVersions is what the cluster serves, as group/version and group/version/Kind. Empty means not known.
	APIVersions []string
	// KubeVersion is the cluster's version, such as 1.34.3. Empty means not known.
	KubeVersion string
	// ForSync is set where a failure would stop a sync, as in `cmp generate`. Then only what no cluster could take
	// is an error, and what a cluster takes is not reported.
	ForSync bool
	// Policy is how the objects' Application applies them. It is nil if the Application is not known.
	Policy *apply.Policy
	// Neighbours holds the CRDs and spec schemas that other apps and sources have for the same cluster.
	Neighbours catalog.Cluster
}

// Levels returns Level and Floor.
func (o Options) Levels() finding.Levels { return finding.Levels{Level: o.Level, Floor: o.Floor} }
