package native

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"
	"sigs.k8s.io/kustomize/api/types"
)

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
