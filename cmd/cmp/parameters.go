package main

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/argocdcmp/argocd-cmp/internal/engine/helm"
	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/settings"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
)

func parametersCommand() *cobra.Command {
	var currentOnly bool
	command := &cobra.Command{
		Use:   "parameters [DIR]",
		Short: "Print Argo CD's parameter announcements, with the app's current values",
		Args:  cobra.MaximumNArgs(1),
	}
	request := addAppFlags(command)
	command.Flags().BoolVar(&currentOnly, "current", false,
		"Print only the announcements that hold the app's values. plugin.yaml has the others.")
	command.RunE = func(command *cobra.Command, args []string) error {
		operator, err := readOperator()
		if err == nil {
			_, err = workspace.RootOf(directory(args), request.RepoRoot)
		}
		if err != nil {
			return err
		}
		var announced []settings.Announcement
		app, planErr := planDirectory(command.Context(), *request, &operator, directory(args))
		// The announcements hold nothing that depends on an encrypted value, so they need no key.
		options := render.Options{StandIns: true, Draws: helm.OtherDraws()}
		err = limited(command.Context(), operator, &pipeline.Stages{}, options, func(runner pipeline.Runner) error {
			var values []values.Set
			numbers, err := settings.NoFloats, planErr
			if err == nil {
				values, err = runner.Values(command.Context(), app.Sources[0])
			}
			if err == nil {
				numbers = runner.SafeNumbers(command.Context(), app.Sources[0], values)
			}
			// The UI is where a user fixes a broken parameter, so it must still open.
			if err != nil {
				fmt.Fprintln(stderr, "warning: not all current values are known:", err)
			}
			announced, err = settings.Current(values, numbers)
			return err
		})
		if err != nil {
			return err
		}
		if !currentOnly {
			announced = append(announced, settings.Fixed()...)
		}
		encoder := json.NewEncoder(command.OutOrStdout())
		encoder.SetIndent("", "  ")
		return encoder.Encode(announced)
	}
	return command
}
