package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// helpWidth is the column at which the flags' descriptions wrap.
const helpWidth = 120

const exitStatuses = `
Exit status:
  0  It passed.
  1  Validation failed, or a plan has an effect that --fail-on names.
  2  A flag, a setting or a source of schemas is wrong.
  3  An app did not render, a limit was reached, or nothing could be checked.
`

// groupFlags makes the help of every command list its flags by subject, and end with the exit statuses.
func groupFlags(root *cobra.Command) {
	cobra.AddTemplateFunc("groupedFlags", groupedFlags)
	const plain = "Flags:\n{{.LocalFlags.FlagUsages | trimTrailingWhitespaces}}"
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), plain, "{{groupedFlags .}}", 1) + exitStatuses)
}

func groupedFlags(command *cobra.Command) string {
	titles := []string{"Flags", "Choosing apps", "In place of Argo CD", "Helm", "ytt and kustomize", "Validation"}
	groups := map[string]*pflag.FlagSet{}
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		title := titles[0]
		// Only the commands that take an app's settings have enough flags for groups.
		if command.Flags().Lookup("renderer") != nil {
			title = subjectOf(flag.Name)
		}
		if groups[title] == nil {
			groups[title] = pflag.NewFlagSet(title, pflag.ContinueOnError)
			groups[title].SortFlags = false
		}
		groups[title].AddFlag(flag)
	})
	var sections []string
	for _, title := range titles {
		if group := groups[title]; group != nil {
			sections = append(sections, fmt.Sprintf("%s:\n%s", title, group.FlagUsagesWrapped(helpWidth)))
		}
	}
	return strings.TrimSpace(strings.Join(sections, "\n"))
}

func subjectOf(flag string) string {
	among := func(names ...string) bool { return slices.Contains(names, flag) }
	switch {
	case among("app", "dir", "name", "repo", "repo-base", "repo-root", "clusters"):
		return "Choosing apps"
	case among("env", "namespace", "kube-version", "mirror", "api-versions", "kustomize-build-options"),
		among("argocd-version", "argocd-namespace", "plugin"):
		return "In place of Argo CD"
	case strings.HasPrefix(flag, "helm-") || among(helmFlagNames()...):
		return "Helm"
	case strings.HasPrefix(flag, "ytt-") || strings.HasPrefix(flag, "kustomize-") || among("renderer"):
		return "ytt and kustomize"
	case among("validation", "schemas", "ignore", "allow-empty"):
		return "Validation"
	}
	return "Flags"
}
