// Package render turns an app's directory into objects: ytt first, then Helm, kustomize or both, all in-process.
// It writes nothing to the source tree, and reads nothing outside the repository.
//
// A Renderer and the origins that it returns serve one goroutine. Several Renderers may be used at once, but their
// renders take turns, because ytt, kustomize and Helm keep global state. During a render, the log package, os.Stderr
// and http.DefaultTransport belong to it, so other goroutines must not use them. They are put back afterwards.
package render

import (
	"io"

	"github.com/argocdcmp/argocd-cmp/internal/engine/helm"
	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/engine/native"
	"github.com/argocdcmp/argocd-cmp/internal/engine/ytt"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/fetch"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// DefaultKubeVersion is assumed where Facts gives none.
const DefaultKubeVersion = helm.DefaultKubeVersion

// Source is one source of an app. It is plain data. Paths in Settings are relative to Dir; a leading / means Root.
type Source struct {
	Root workspace.Root
	// Dir is the source's directory, as a name below Root.
	Dir string
	// Native has a Tool if Argo CD renders the source by itself. ytt does not run then.
	Native native.Options
	Settings
	Facts Facts
	// Env is plugin.env.
	Env map[string]string
	// OwnBases holds the checkouts that stand for remote bases, by [fetch.GitBase.Key].
	OwnBases map[string]workspace.Root
}

// Open returns the source's repository, and its directory there.
func (s Source) Open() (*workspace.Workspace, string, error) {
	return s.Root.OpenApp(s.Dir, s.Facts.Path)
}

// Options hold for all renders of a Renderer.
type Options struct {
	Network fetch.Config
	// StandIns puts a made-up value in place of each one that SOPS encrypted, so that no key is needed.
	// Such output is for checking, never for deploying. docs/private.md describes it.
	StandIns bool
	// Draws, if set, gives charts their time and their random values, and has Result.Asked filled in.
	Draws *helm.Draws

	// Stage, if set, is called as each stage begins.
	Stage func(name string)
	// Expect, if set, is told which kinds a chart is likely to give, before its templates run.
	Expect func(kinds []manifest.Ref)
	// Debug, if set, is given what the libraries print, and the lines around a fault in a template's output.
	Debug io.Writer
}

// Settings are an app's choices. docs/settings.md describes them.
type Settings struct {
	Renderer detect.Renderer

	YttFiles, YttValuesFiles []string
	YttValues                string

	HelmReleaseName                      string
	HelmValuesFiles                      []string
	HelmValues                           string
	HelmParameters, HelmStringParameters map[string]string
	HelmIgnoreMissingValuesFiles         bool
	HelmSkipCRDs, HelmSkipTests          bool

	// KustomizeLoadFromRepo lifts kustomize's rule that a kustomization's files lie below it.
	KustomizeLoadFromRepo bool
	AllowEmpty            bool

	// Validation is empty if the app leaves the level to the operator.
	Validation finding.Level
	Schemas    []string
	Ignore     []string
}

// Facts are what Argo CD knows of an app and its cluster.
type Facts = ytt.Facts

// Result is a whole render.
type Result struct {
	Pipeline detect.Pipeline
	Objects  []manifest.Object
	Warnings []finding.Finding
	// Uses lists the directories, relative to Root, that served as bases, components, charts or ytt inputs.
	// It is filled as far as the render got, even if that failed.
	Uses []string
	// Chart and ChartVersion are those of the Helm chart, if the source is one.
	Chart, ChartVersion string
	// BuildFlags are those that kustomize build would need, as far as the render got.
	BuildFlags []string
	// ValuesFiles lists the files that Helm's values came from.
	ValuesFiles []string
	Asked       helm.Asked
	// StoodIn lists the encrypted files whose values got stand-ins. It is filled even if the render failed.
	StoodIn []string

	redactor *redact.Redactor
	secrets  *input.Secrets
}
