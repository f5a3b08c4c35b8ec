package pipeline

import (
	"os"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline/settings"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
)

// Claim returns the pipeline for a directory, and whether the plugin claims it.
//
// A fault in the parameters does not stop a claim. Argo CD takes a failed discovery for a miss, and would
// deploy the templates unevaluated; the render that follows reports the fault.
func Claim(dir string, env argocd.Environment, mode detect.Mode) (detect.Pipeline, bool, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return detect.Pipeline{}, false, err
	}
	found := detect.Scan(entries)
	// When Argo CD lists a repository's apps it sends no variables, and a claim would hide all other apps.
	inArgoCD := env.FromArgoCD() || workspace.WasSent(dir)
	parameters, _ := env.Parameters()
	chosen, _ := settings.Parse(parameters, nil)
	pipeline, err := found.Pipeline(chosen.Renderer)
	if err != nil {
		pipeline, err = found.Pipeline(detect.Auto)
	}
	return pipeline, mode.Claims(found, env.HasPluginSection() || !inArgoCD), err
}
