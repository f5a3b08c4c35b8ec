package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
)

func appsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "apps [DIR]",
		Short: "List the tree of Applications, with each one's sources and destination",
		Long: "List the tree of Applications, with each one's sources and destination.\n" +
			"Without --app, the tree starts at the roots that are found in the repository, or below DIR.",
		Example: "  cmp apps --app clusters/ --output json",
		Args:    cobra.MaximumNArgs(1),
	}
	apps := addFleetFlags(command)
	apps.NoAddons = true
	command.Flags().BoolVar(&apps.NoRender, "no-render", false, "Render nothing, and so find no Application's children.")
	format := addOutputFlag(command, report.Text, report.JSON)
	command.RunE = func(command *cobra.Command, dirs []string) error {
		if _, err := applyDefaults(command, apps, dirs); err != nil {
			return err
		}
		if len(apps.Applications) == 0 && len(dirs) > 0 {
			apps.Applications = dirs
		}
		return withLoader(command, *apps, dirs, func(_ context.Context, loader *snapshot.Loader) error {
			now, _, err := loader.Load()
			if err != nil {
				return err
			}
			if !loader.HasApplications {
				return errors.New("the repository holds no Argo CD Application or ApplicationSet")
			}
			listed, isPartial := now.List()
			if err := report.WriteApps(command.OutOrStdout(), *format, listed); err != nil || !isPartial {
				return err
			}
			return reported(exitRender)
		})
	}
	return command
}
