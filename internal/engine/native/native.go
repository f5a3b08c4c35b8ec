// Package native holds what Argo CD's own Helm, kustomize and directory modes have that the plugin has not:
// their options, the edits to a kustomization, and the reading of a plain directory. None of them runs ytt.
package native

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/argocdcmp/argocd-cmp/internal/engine/helm"
	"github.com/argocdcmp/argocd-cmp/internal/engine/jsonnet"
	"github.com/argocdcmp/argocd-cmp/internal/engine/kustomize"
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
	// HasKustomize57 tells that the release of Argo CD ships a kustomize older than 5.8.
	HasKustomize57 bool

	Selection Selection
	// Jsonnet has the options for each Jsonnet file, in the order in which they are evaluated.
	Jsonnet []jsonnet.Options
}

// BuildOptions are the flags of kustomize build, as far as they change the objects.
type BuildOptions struct {
	// From names the place that has them. It is empty if they are not known.
	From       string
	EnableHelm bool
	Restrictor string
	Plugins    kustomize.Plugins
}

// Register adds the flags to a set that fills in the options.
func (o *BuildOptions) Register(flags *pflag.FlagSet) {
	flags.BoolVar(&o.EnableHelm, "enable-helm", false, "")
	flags.BoolVar(&o.Plugins.Alpha, "enable-alpha-plugins", false, "")
	flags.BoolVar(&o.Plugins.Exec, "enable-exec", false, "")
	flags.StringVar(&o.Restrictor, "load-restrictor", "", "")
}

// ParseBuildOptions reads the flags that Argo CD adds to kustomize build.
func ParseBuildOptions(text string) (BuildOptions, error) {
	options := BuildOptions{From: "kustomize.buildOptions in argocd-cm"}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	// Most other flags concern the programs that plugins run.
	flags.ParseErrorsAllowlist.UnknownFlags = true
	options.Register(flags)
	if err := flags.Parse(strings.Fields(text)); err != nil {
		return options, fmt.Errorf("kustomize.buildOptions: %w", err)
	}
	return options, nil
}

// Configure sets a build's limits. Options that are not known allow all, since a repository's owners will have set
// those that it needs.
func (o BuildOptions) Configure(build *kustomize.Build) {
	if o.From == "" {
		build.LoadAnywhere, build.Plugins = true, kustomize.Plugins{Alpha: true, Exec: true}
		return
	}
	build.Plugins = o.Plugins
	if o.Restrictor == types.LoadRestrictionsNone.String() || o.Restrictor == "none" {
		build.LoadAnywhere = true
	}
	build.LoadAdvice = "Argo CD allows that only if " + o.From + " has --load-restrictor LoadRestrictionsNone"
	if !o.EnableHelm && o.Plugins.Alpha {
		// kustomize turns Helm on with its plugins, but Argo CD then tells it nothing of the cluster.
		build.KubeVersion, build.APIVersions = helm.DefaultKubeVersion, nil
	} else if !o.EnableHelm {
		build.RefuseCharts = "Argo CD refuses a chart unless " + o.From + " has --enable-helm, and it has not"
	}
}
