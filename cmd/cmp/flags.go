package main

import (
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/settings"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
)

// addAppFlags adds the settings, and the flags that stand in for Argo CD.
func addAppFlags(command *cobra.Command) *snapshot.Request {
	request := &snapshot.Request{}
	planner := &request.Planner
	planner.Variables = argocd.NewEnvironment(os.Environ())
	flags := command.Flags()
	flags.SortFlags = false
	addHelmFlags(command, request)
	settings.AddFlags(command, &planner.Parameters)
	flags.StringArrayVar(&planner.Env, "env", nil, "An entry of plugin.env, as `NAME=VALUE`. Repeatable.")
	flags.StringVar(&planner.Name, "name", "", "The app's name. By default the directory's.")
	flags.StringVarP(&planner.Namespace, "namespace", "n", "", "The destination namespace. By default, default.")
	flags.StringVar(&planner.KubeVersion, "kube-version", "",
		"The cluster's version. By default "+render.DefaultKubeVersion+".")
	flags.StringSliceVar(&planner.APIVersions, "api-versions", nil,
		"APIs to add to Helm's capabilities, as GROUP/VERSION or GROUP/VERSION/KIND.")
	flags.StringVar(&request.RepoRoot, "repo-root", "", "The repository's root `DIR`. By default the nearest with .git.")
	return request
}

func addOutputFlag(command *cobra.Command, format *report.Format) {
	command.Flags().VarP(format, "output", "o", "text, json, github, sarif or junit")
	settings.Complete(command, "output", report.Formats())
}

// addTextOrJSONFlag is addOutputFlag for a command that prints no findings. format refuses any other format.
func addTextOrJSONFlag(command *cobra.Command, usage string) (format func() (report.Format, error)) {
	formats := []string{"text", "json"}
	written := command.Flags().StringP("output", "o", "text", usage)
	settings.Complete(command, "output", formats)
	return func() (report.Format, error) {
		if !slices.Contains(formats, *written) {
			return "", errors.New("--output: use text or json")
		}
		return report.Format(*written), nil
	}
}

func directory(args []string) string {
	if len(args) == 0 {
		return "."
	}
	return args[0]
}
