package main

import (
	"errors"
	"fmt"
	"os"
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
	var (
		format  = report.PlanFormat{Format: report.Text}
		failOn  []string
		verbose bool
	)
	command := &cobra.Command{
		Use:   "plan --base REF [DIR...]",
		Short: "Say what the change since a revision will do to the clusters",
		Example: `  cmp plan --base origin/main --app clusters/
  cmp plan --base HEAD^ --output markdown --fail-on destroy`,
	}
	apps := addFleetFlags(command)
	addBaseFlags(command, apps)
	cloudFiles := addCloudFlag(command)
	flags := command.Flags()
	flags.StringSliceVar(&failOn, "fail-on", nil,
		"Exit with status 1 if an effect has this `ACTION`, or one of those that destroy stands for. "+
			"Repeatable, or a list with commas.")
	flags.BoolVarP(&verbose, "verbose", "v", false, "List what is otherwise counted, such as existing findings.")
	flags.VarP(&format, "output", "o", "text, markdown or json; or, for the findings alone, github, sarif or junit")
	settings.Complete(command, "fail-on", actionNames())
	settings.Complete(command, "output", report.PlanFormats())
	command.RunE = func(command *cobra.Command, dirs []string) error {
		loosened, err := applyDefaults(command, apps, dirs)
		if err != nil {
			return err
		}
		if apps.Base == "" {
			return errors.New("a plan needs a revision to compare with, as in --base origin/main")
		}
		if err := checkActions(failOn); err != nil {
			return err
		}
		clouds, err := cloudFiles.read(apps, dirs)
		if err != nil {
			return err
		}
		result, err := runCheck(command, *apps, dirs, check.Options{
			Quick: true, IsPlan: true, FailOn: failOn, Clouds: clouds,
		})
		if err != nil {
			return err
		}
		result.Report.Loosened = append(loosened, result.Report.Loosened...)
		style := styleFor(os.Stdout)
		style.Verbose = verbose
		if err := report.WritePlan(command.OutOrStdout(), format.Format, result.Report, style); err != nil {
			return err
		}
		return statusOf(result)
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
