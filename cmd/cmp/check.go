package main

import (
	"github.com/spf13/cobra"

	"github.com/argocdcmp/argocd-cmp/internal/report"
)

func checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check [DIR...]",
		Short: "Render and validate every app of a repository, and look for what no schema can find",
		Example: `  cmp check --base origin/main --output github
  cmp check --app clusters/ --name 'prod-*'`,
	}
	g, flags := addGateFlags(command, report.Formats()), command.Flags()
	flags.BoolVar(&g.options.Quick, "quick", false, "Leave out the renders that find idle input and unstable output.")
	flags.BoolVarP(&g.verbose, "verbose", "v", false,
		"List what is otherwise counted, and tell each app's cluster, pipeline, values, schemas and time.")
	command.RunE = func(command *cobra.Command, dirs []string) error {
		loosened, err := applyDefaults(command, g.apps, dirs)
		if err != nil {
			return err
		}
		return g.run(dirs, loosened)
	}
	return command
}
