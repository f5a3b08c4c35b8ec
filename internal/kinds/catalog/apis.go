package catalog

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/kubernetes"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/kubernetes/apiserver"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// APIsOf returns what Argo CD would pass to Helm as the APIs of a cluster that has the defaults of a release and
// these CRDs: GROUP/VERSION and GROUP/VERSION/KIND for each kind that can be listed and watched, sorted.
// Other objects among the CRDs do not count. The release is the linked one unless kubeVersion names another.
func APIsOf(kubeVersion string, crds []manifest.Object) []string {
	release, err := version.ParseGeneric(kubeVersion)
	if err != nil {
		release = apiserver.Linked()
	}
	var apis []string
	add := func(apiVersion, kind string) { apis = append(apis, apiVersion, apiVersion+"/"+kind) }
	for _, kind := range kubernetes.DefaultKinds(release) {
		add(kind.GroupVersion().String(), kind.Kind)
	}
	for _, crd := range crds {
		if !isCRD(crd) {
			continue
		}
		for _, item := range tree.List(crd.Data, "spec", "versions") {
			if tree.Get(item, "served") == true {
				add(crd.Text("spec", "group")+"/"+tree.Text(item, "name"), crd.Text("spec", "names", "kind"))
			}
		}
	}
	slices.Sort(apis)
	return slices.Compact(apis)
}
