package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/review/check"
)

func checkCommand() *cobra.Command {
	var (
		format  = report.Text
		verbose bool
		options check.Options
	)
	command := &cobra.Command{
		Use:   "check [DIR...]",
		Short: "Render and validate every app of a repository, and look for what no schema can find",
		Example: `  cmp check --base origin/main --output github
  cmp check --app clusters/ --name 'prod-*'`,
	}
	apps := addFleetFlags(command)
	addBaseFlags(command, apps)
	cloudFiles := addCloudFlag(command)
	flags := command.Flags()
	flags.BoolVar(&options.Quick, "quick", false, "Leave out the renders that find idle input and unstable output.")
	flags.BoolVarP(&verbose, "verbose", "v", false,
		"List what is otherwise counted, and tell each app's cluster, pipeline, values, schemas and time.")
	addOutputFlag(command, &format)
	command.RunE = func(command *cobra.Command, dirs []string) error {
		loosened, err := applyDefaults(command, apps, dirs)
		if err != nil {
			return err
		}
		if options.Clouds, err = cloudFiles.read(apps, dirs); err != nil {
			return err
		}
		result, err := runCheck(command, *apps, dirs, options)
		if err != nil {
			return err
		}
		if verbose {
			for _, line := range result.Details {
				fmt.Fprintln(stderr, report.PrintableLines(line))
			}
		}
		result.Report.Loosened = append(loosened, result.Report.Loosened...)
		style := styleFor(os.Stdout)
		style.Verbose = verbose
		if err := report.Write(command.OutOrStdout(), format, result.Report, style); err != nil {
			return err
		}
		return statusOf(result)
	}
	return command
}
