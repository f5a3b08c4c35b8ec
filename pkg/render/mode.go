package render

import (
	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/engine/kustomize"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// mode is the way in which a source is rendered: by the plugin, or by Argo CD itself.
type mode interface {
	// stages settles which programs run on a directory.
	stages(found detect.Markers) (detect.Pipeline, error)
	// opener returns the files as Helm and kustomize are to see them.
	opener(helmValuesFiles []string) (input.Opener, error)
	// manifests returns the objects of a source that has neither a chart nor a kustomization.
	manifests() ([]manifest.Object, error)
	// configure gives a kustomize build the mode's own options.
	configure(build *kustomize.Build)
	// decrypts tells whether an encrypted file would be decrypted on its way to the cluster.
	decrypts(file string) bool
}

// pluginMode runs ytt over the source's own unit, and lays the result over the disk for the later stages.
type pluginMode struct{ *job }

func (m pluginMode) stages(found detect.Markers) (detect.Pipeline, error) {
	m.renderer.Stage("ytt")
	return found.Pipeline(m.Renderer)
}

func (m pluginMode) opener(helmValuesFiles []string) (_ input.Opener, err error) {
	m.ytt.AsksForAPIs = func() { m.result.Asked.AllAPIs = true }
	switch pipeline := m.result.Pipeline; {
	case pipeline.Kustomize:
		m.layer, err = m.ytt.Tree(helmValuesFiles)
	case pipeline.Helm:
		m.layer, err = m.ytt.Chart(helmValuesFiles)
	default:
		m.layer, err = m.ytt.Manifests()
	}
	if err != nil {
		return nil, err
	}
	return m.layer.Stack(), nil
}

func (m pluginMode) manifests() ([]manifest.Object, error) { return m.layer.Objects() }

func (pluginMode) configure(*kustomize.Build) {}

func (pluginMode) decrypts(string) bool { return true }
