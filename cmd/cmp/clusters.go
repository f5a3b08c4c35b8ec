package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/review/clusters"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
)

func clustersCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "clusters [DIR...]",
		Short: "List the Cluster API clusters, with their machines' versions, flavors and images, and their addons",
		Example: `  cmp clusters | grep v1.31
  cmp clusters --cloud '*=clouds/prod.yaml' --output json`,
	}
	apps := addFleetFlags(command)
	apps.NoAddons = true
	cloudFiles := addCloudFlag(command)
	command.Flags().StringArrayVar(&apps.Directories, "dir", nil,
		"Also take the charts and kustomizations below `DIR` as apps of their own. Repeatable.")
	format := addOutputFlag(command, report.Text, report.JSON)
	command.RunE = func(command *cobra.Command, dirs []string) error {
		if _, err := applyDefaults(command, apps, dirs); err != nil {
			return err
		}
		clouds, err := cloudFiles.read(apps, dirs)
		if err != nil {
			return err
		}
		return withLoader(command, *apps, dirs, func(_ context.Context, loader *snapshot.Loader) error {
			list, unmatched, err := clusters.List(loader, clouds.Bindings)
			if err != nil {
				return err
			}
			if len(unmatched) > 0 && !clouds.IsPartial {
				fmt.Fprintf(stderr, "warning: --cloud: no cluster matches %q\n", unmatched)
			}
			err = report.WriteClusters(command.OutOrStdout(), *format, list)
			hasFailed := func(app report.NotRendered) bool { return app.Failed }
			if err == nil && slices.ContainsFunc(list.NotRendered, hasFailed) {
				return reported(exitRender)
			}
			return err
		})
	}
	return command
}
