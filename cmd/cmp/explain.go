package main

import (
	"github.com/spf13/cobra"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline/rendered"
	"github.com/argocdcmp/argocd-cmp/internal/report/explain"
	"github.com/argocdcmp/argocd-cmp/internal/settings"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

func explainCommand() *cobra.Command {
	var (
		apiVersion, format string
		schemas            []string
	)
	command := &cobra.Command{
		Use:   "explain [KIND[.FIELD...]]",
		Short: "Show the schema that would judge a kind, or list the kinds",
		Example: `  cmp explain OpenStackCluster.spec.bastion --api-version v1beta1
  cmp explain NeutronRouterFlavor --output json-schema > flavor.json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			operator, err := readOperator()
			if err != nil {
				return err
			}
			disk, err := workspace.OpenDisk()
			if err != nil {
				return err
			}
			var stages pipeline.Stages
			stages.Begin("reading the schemas")
			stop := watch(operator, &stages)
			defer stop()
			request := explain.Request{APIVersion: apiVersion, Dir: disk.Name("."), Sources: catalog.Sources{
				Files: disk, Schemas: rendered.SchemaNames(disk, schemas),
				SchemaDirs: operator.Validation.SchemaDirs, Fetch: operator.Validation.Fetch,
			}}
			if len(args) == 0 {
				return explain.List(command.OutOrStdout(), request)
			}
			request.Target = args[0]
			subject, err := explain.Find(request)
			stop()
			if err != nil {
				return err
			}
			return subject.Write(command.OutOrStdout(), explain.Format(format))
		},
	}
	flags := command.Flags()
	flags.StringArrayVar(&schemas, "schemas", nil, schemasUsage)
	flags.StringVar(&apiVersion, "api-version", "",
		"VERSION or GROUP/VERSION (default the one that Kubernetes would prefer)")
	flags.StringVarP(&format, "output", "o", string(explain.Text), "text, markdown or json-schema")
	settings.Complete(command, "output", explain.Formats())
	return command
}
