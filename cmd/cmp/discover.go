package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/discovery"
)

func discoverCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "discover [DIR]",
		Short: "Print the pipeline if the plugin claims a directory, and else nothing",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			lookup := discovery.Lookup(os.LookupEnv)
			// Argo CD would answer a failure by rendering the app itself. The render will report a bad variable.
			if _, err := readOperator(); err != nil && !lookup.DescribesApp() {
				return err
			}
			return discovery.Answer(command.OutOrStdout(), directory(args), lookup)
		},
	}
}
