package argocd

import "github.com/argocdcmp/argocd-cmp/pkg/manifest"

// Setting is one of Argo CD's own. It may be known to be empty.
type Setting struct {
	Text    string
	IsKnown bool
}

// KustomizeBuildOptions reads kustomize.buildOptions from Argo CD's own ConfigMap. It reports false for any
// other object.
func KustomizeBuildOptions(object manifest.Object) (string, bool) {
	ref := object.Ref()
	if ref.APIVersion != "v1" || ref.Kind != "ConfigMap" || ref.Name != "argocd-cm" {
		return "", false
	}
	return object.Text("data", "kustomize.buildOptions"), true
}
