package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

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

// output is the value of --output.
type output struct {
	format  report.Format
	choices []string
}

func (o *output) Set(name string) error {
	if !slices.Contains(o.choices, name) {
		return fmt.Errorf("use one of %s", strings.Join(o.choices, ", "))
	}
	o.format = report.Format(name)
	return nil
}

func (o *output) String() string { return string(o.format) }
func (*output) Type() string     { return "format" }

// addOutputFlag adds --output with some formats, of which the first is the default.
func addOutputFlag(command *cobra.Command, formats ...report.Format) *report.Format {
	flag := &output{format: formats[0]}
	for _, format := range formats {
		flag.choices = append(flag.choices, string(format))
	}
	command.Flags().VarP(flag, "output", "o", "One of "+strings.Join(flag.choices, ", ")+".")
	settings.Complete(command, "output", flag.choices)
	return &flag.format
}

func directory(args []string) string {
	if len(args) == 0 {
		return "."
	}
	return args[0]
}
