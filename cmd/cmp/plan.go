package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/review/check"
	"github.com/argocdcmp/argocd-cmp/internal/settings"
	"github.com/argocdcmp/argocd-cmp/internal/sys/suggest"
)

func planCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "plan --base REF [DIR...]",
		Short: "Say what the change since a revision will do to the clusters",
		Example: `  cmp plan --base origin/main --app clusters/
  cmp plan --base HEAD^ --output markdown --fail-on destroy`,
	}
	g, flags := addGateFlags(command, report.PlanFormats()), command.Flags()
	g.options = check.Options{Quick: true, IsPlan: true}
	flags.StringSliceVar(&g.options.FailOn, "fail-on", nil,
		"Exit with status 1 if an effect has this `ACTION`, or one of those that destroy stands for. "+
			"Repeatable, or a list with commas.")
	flags.BoolVarP(&g.verbose, "verbose", "v", false, "List what is otherwise counted, such as existing findings.")
	flags.Lookup("output").Usage += " The last three hold only the findings."
	settings.Complete(command, "fail-on", actionNames())
	command.RunE = func(command *cobra.Command, dirs []string) error {
		loosened, err := applyDefaults(command, g.apps, dirs)
		if err != nil {
			return err
		}
		if g.apps.Base == "" {
			return errors.New("a plan needs a revision to compare with, as in --base origin/main")
		}
		if err := checkActions(g.options.FailOn); err != nil {
			return err
		}
		return g.run(dirs, loosened)
	}
	return command
}

func actionNames() []string {
	names := []string{string(kinds.Destroy)}
	for _, action := range kinds.Actions() {
		names = append(names, string(action))
	}
	return names
}

// checkActions refuses a misspelt action, which would otherwise let every plan pass.
func checkActions(names []string) error {
	for _, name := range names {
		if slices.Contains(actionNames(), name) {
			continue
		}
		if near := suggest.Nearest(name, actionNames()); near != "" {
			return fmt.Errorf("--fail-on: %s is no action; did you mean %s?", name, near)
		}
		return fmt.Errorf("--fail-on: %q is no action; use %s", name, strings.Join(actionNames(), ", "))
	}
	return nil
}
