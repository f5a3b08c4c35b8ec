package fleet

import (
	"fmt"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/appset"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// ReadClusters returns the clusters whose Secrets a file holds.
func ReadClusters(root workspace.Root, name string) ([]appset.Cluster, error) {
	files, err := root.Open()
	if err != nil {
		return nil, err
	}
	defer files.Close()
	text, err := files.ReadText(name)
	if err != nil {
		return nil, err
	}
	shown := files.Display(name)
	objects, err := manifest.Parse(shown, text)
	if err != nil {
		return nil, err
	}
	clusters := configurationIn(objects, "").clusters
	if len(clusters) == 0 {
		return nil, fmt.Errorf("%s holds no Secret with the label argocd.argoproj.io/secret-type: cluster", shown)
	}
	return clusters, nil
}
