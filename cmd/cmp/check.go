package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/argocdcmp/argocd-cmp/internal/report"
)

func checkCommand() *cobra.Command {
	var (
		format  = report.Text
		verbose bool
	)
	command := &cobra.Command{
		Use:   "check [DIR...]",
		Short: "Render and validate every app of a repository, and look for what no schema can find",
		Example: `  cmp check --base origin/main --output github
  cmp check --app clusters/ --name 'prod-*'`,
	}
	apps := addFleetFlags(command)
	apps.addBaseFlags(command)
	flags := command.Flags()
	flags.BoolVar(&apps.Quick, "quick", false, "Leave out the renders that find idle input and unstable output.")
	flags.BoolVarP(&verbose, "verbose", "v", false, "Tell each app's cluster, pipeline, values, schemas and time.")
	addOutputFlag(command, &format)
	command.RunE = func(command *cobra.Command, dirs []string) error {
		if err := applyDefaults(command, dirs); err != nil {
			return err
		}
		result, err := apps.runCheck(command, dirs)
		if err != nil {
			return err
		}
		if verbose {
			fmt.Fprint(stderr, result.Details)
		}
		if err := report.Write(command.OutOrStdout(), format, result.Report, styleFor(os.Stdout)); err != nil {
			return err
		}
		return statusOf(result)
	}
	return command
}
