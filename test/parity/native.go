package parity

import (
	"os"
	"slices"

	"sigs.k8s.io/yaml"
)

// shippedHelm names the program that stands for the Helm of a release of Argo CD. scripts/tools.sh installs them.
var shippedHelm = map[string]string{"3.4": "helm-3.19", "3.5": "helm-4.2"}

// generateNative renders an app by way of an Application whose source Argo CD would render by itself.
func (r Runner) generateNative(place scratch, app App) ([]byte, error) {
	source := map[string]any{"repoURL": "https://git.example.com/org/repo.git", "path": app.Dir}
	if len(app.HelmValuesFiles) > 0 {
		source["helm"] = map[string]any{"valueFiles": app.HelmValuesFiles}
	}
	text, err := yaml.Marshal(map[string]any{
		"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": map[string]any{"name": releaseName},
		"spec": map[string]any{
			"project": "default", "source": source,
			"destination": map[string]any{"name": "in-cluster", "namespace": namespace},
		},
	})
	if err == nil {
		err = os.WriteFile(place.repo("application.yaml"), text, 0o644)
	}
	if err != nil {
		return nil, err
	}
	return place.run(place.repo("."), r.product, slices.Concat(
		[]string{"generate", "--app", "application.yaml", "--repo-root", ".", "--validation", "off"},
		[]string{"--argocd-version", app.ArgoCD, "--kube-version", kubeVersion},
		[]string{"--kustomize-build-options", "--enable-helm"},
	)...)
}
