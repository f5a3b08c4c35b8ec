// Package native holds what Argo CD's own Helm, kustomize and directory modes have that the plugin has not:
// their options, the edits to a kustomization, and the reading of a plain directory. None of them runs ytt.
package native

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

// Tool is one of Argo CD's own modes, by the name of its section in a source.
type Tool string

// The tools.
const (
	Helm      Tool = "helm"
	Kustomize Tool = "kustomize"
	Directory Tool = "directory"
)

// Options are those of a source that Argo CD renders by itself, with its variables substituted. They are plain data.
type Options struct {
	// Tool is empty for a source that the plugin renders.
	Tool Tool
	// KubeVersion and APIVersions, unless they are empty, are what charts see in place of the cluster's.
	KubeVersion string
	APIVersions []string

	// HelmVersion is that of the Helm which the release of Argo CD ships.
	HelmVersion string

	// ReleaseNamespace, unless it is empty, is what the chart sees in place of the destination's.
	ReleaseNamespace     string
	SkipSchemaValidation bool
	// FileParameters maps a value's key to the path of the file whose text it gets.
	FileParameters map[string]string
	// Refs holds the repositories that a path can start with, by names such as $values.
	Refs map[string]workspace.Root

	Edits        Edits
	BuildOptions BuildOptions

	Selection Selection
}

// BuildOptions is kustomize.buildOptions of argocd-cm, as far as it changes the objects.
type BuildOptions struct {
	// Known is false if nobody has said what the setting is.
	Known bool
	// EnableHelm allows helmCharts, and LoadAnywhere files that do not lie below their kustomization.
	EnableHelm, LoadAnywhere bool
}

// ParseBuildOptions reads the flags that Argo CD adds to kustomize build.
func ParseBuildOptions(text string) (BuildOptions, error) {
	options := BuildOptions{Known: true}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	// Most other flags allow plugins, which fail the render where a kustomization uses one.
	flags.ParseErrorsAllowlist.UnknownFlags = true
	flags.BoolVar(&options.EnableHelm, "enable-helm", false, "")
	restrictor := flags.String("load-restrictor", types.LoadRestrictionsRootOnly.String(), "")
	if err := flags.Parse(strings.Fields(text)); err != nil {
		return options, fmt.Errorf("kustomize.buildOptions: %w", err)
	}
	options.LoadAnywhere = *restrictor == types.LoadRestrictionsNone.String() || *restrictor == "none"
	return options, nil
}
