package main

import (
	"cmp"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
)

func discoverCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "discover [DIR]",
		Short: "Print the pipeline if the plugin claims a directory, and else nothing",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			env := argocd.NewEnvironment(os.Environ())
			operator, invalid := readOperator()
			stages, claimed, err := pipeline.Claim(directory(args), env, operator.Discover)
			// Argo CD would answer a failure by rendering the app itself. The render will report a bad variable.
			if err != nil || !claimed || invalid != nil && !env.FromArgoCD() {
				return cmp.Or(err, invalid)
			}
			_, err = fmt.Fprintln(command.OutOrStdout(), stages)
			return err
		},
	}
}
