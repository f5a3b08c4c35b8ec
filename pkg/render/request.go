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
	"github.com/argocdcmp/argocd-cmp/internal/engine/native"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// DefaultKubeVersion is assumed where Facts gives none.
const DefaultKubeVersion = helm.DefaultKubeVersion

// Request is one app to render. Paths in Settings are relative to Dir; a leading / means Root.
type Request struct {
	// Root is the repository's directory. If it is empty, reads are not confined.
	Root, Dir string
	// Label stands before the names of Root's files in messages, to show that they are not the user's own.
	Label string
	// Native is set by cmp for a source that Argo CD renders by itself. ytt does not run then.
	Native *native.Source
	Settings
	Facts Facts
	// Env is plugin.env.
	Env map[string]string
	// ListValues fills Result.Values.
	ListValues bool
	// Overrides replace values, to try their effect. Schemas for values are not enforced then.
	Overrides []Override
	// Repeatable makes Helm's random functions give what they gave in the Renderer's earlier repeatable renders,
	// and stops the clock at a time over a year ahead. Such output is for comparing, never for deploying.
	Repeatable bool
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
}

// Facts are what Argo CD knows of an app and its cluster.
type Facts struct {
	Name, Namespace, Project                string
	Revision, RepoURL, Path, TargetRevision string
	KubeVersion                             string
	APIVersions                             []string
}

// Result is a whole render.
type Result struct {
	Pipeline detect.Pipeline
	Objects  []manifest.Object
	Warnings []finding.Finding
	// Uses lists the directories, relative to Root, that served as bases, components, charts or ytt inputs.
	// It is filled as far as the render got, even if that failed.
	Uses []string
	// ValuesFiles lists the files that Helm's values came from.
	ValuesFiles []string
	Values      []Values
	// StoodIn lists the encrypted files whose values got stand-ins. It is filled even if the render failed.
	StoodIn []string

	redactor *redact.Redactor
}

// Values are those of one reader: ytt, or one Helm release. The maps hold JSON types.
type Values struct {
	// Reader is "ytt", "helm", or the place of an entry of helmCharts.
	Reader string
	// Supplied is what the user gave that differs from Defaults, which is what holds without it.
	Supplied, Defaults map[string]any
	// Origin tells where a supplied value was written.
	Origin manifest.Origin
	// Words are further key names that the reader mentions.
	Words []string
}

// Override replaces one of a reader's values after all others are merged. Path holds keys only.
type Override struct {
	Reader string
	Path   manifest.Path
	Value  any
	// Remove takes the key away instead. To ytt it becomes null.
	Remove bool
}

// Network says what a render may reach. docs/remote.md describes it.
type Network struct {
	AllowedHosts []string
	Offline      bool
	CacheDir     string
	// Environ is where credentials, proxies, sops' keys and git's settings are looked for. Templates never see it.
	Environ []string
}
