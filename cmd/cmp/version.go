package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set by the release build.
var version string

func ownVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		return cmp.Or(version, info.Main.Version, "dev")
	}
	return cmp.Or(version, "dev")
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version, and those of the linked ytt, kustomize and Helm",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			linked := map[string]string{}
			if info, ok := debug.ReadBuildInfo(); ok {
				for _, module := range info.Deps {
					linked[module.Path] = module.Version
				}
			}
			_, err := fmt.Fprintf(command.OutOrStdout(), "cmp %s (%s %s/%s)\nytt %s\nkustomize api %s\nhelm %s\nhelm %s\n",
				ownVersion(), runtime.Version(), runtime.GOOS, runtime.GOARCH,
				linked["carvel.dev/ytt"], linked["sigs.k8s.io/kustomize/api"], linked["helm.sh/helm/v3"],
				linked["helm.sh/helm/v4"])
			return err
		},
	}
}
