package addons

import (
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Index holds the objects of a cluster that an addon may read, by name. Each is an app of one object.
type Index map[string][]kinds.App

// anyCluster is the key under which an Index has every Cluster, since a selector names none.
const anyCluster = "*"

// Add takes in an app's objects, without their origins.
func (index Index) Add(app kinds.App) {
	for _, object := range app.Objects {
		ref := object.Ref()
		isCluster := strings.HasSuffix(ref.Group(), "cluster.x-k8s.io") &&
			(strings.HasSuffix(ref.Kind, "Cluster") || strings.HasSuffix(ref.Kind, "ControlPlane"))
		isData := ref.APIVersion == "v1" && (ref.Kind == "Secret" || ref.Kind == "ConfigMap")
		if !isCluster && !isData && ref.Group() != fluxSources {
			continue
		}
		entry := kinds.App{Name: app.Name, Namespace: app.Namespace, Objects: []manifest.Object{{Data: object.Data}}}
		index[ref.Name] = append(index[ref.Name], entry)
		if ref.Kind == "Cluster" {
			index[anyCluster] = append(index[anyCluster], entry)
		}
	}
}

// Inputs returns what an app's addons may read: all that a string in one of them names, and so on from there.
// The app's own objects come last, so that they win over others with the same ID.
func (index Index) Inputs(addons []manifest.Object, app string) []kinds.App {
	var own, others []kinds.App
	pending := slices.Clone(addons)
	for seen := map[string]bool{}; len(pending) > 0; pending = pending[1:] {
		manifest.Walk(pending[0].Data["spec"], func(at manifest.Path, value any) {
			name := tree.Text(value)
			if len(at) == 0 && pending[0].Ref().Group() == clusterAPIGroup {
				name = anyCluster
			}
			if seen[name] {
				return
			}
			seen[name] = true
			for _, input := range index[name] {
				pending = append(pending, input.Objects...)
				if input.Name == app {
					own = append(own, input)
				} else {
					others = append(others, input)
				}
			}
		})
	}
	return append(others, own...)
}
