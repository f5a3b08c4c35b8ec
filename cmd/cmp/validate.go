package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline/rendered"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

const schemasUsage = "file, directory or URL of CRDs and JSON Schemas (repeatable)"

func validateCommand() *cobra.Command {
	var (
		level, namespace, kubeVersion string
		schemas, apiVersions          []string
		format                        *report.Format
	)
	command := &cobra.Command{
		Use:   "validate PATH...",
		Short: "Validate manifests that are already rendered",
		Long:  "Validate manifests that are already rendered. A PATH is a file, a directory, or - for standard input.",
		Example: `  cmp validate rendered/
  helm template . | cmp validate --schemas crds/ --output github -`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, paths []string) error {
			operator, err := readOperator()
			if err != nil {
				return err
			}
			opts := operator.Validation
			if command.Flags().Changed("validation") {
				if opts.Level, err = finding.ParseLevel(level); err != nil {
					return err
				}
			}
			var stages pipeline.Stages
			stop := watch(operator, &stages)
			defer stop()
			stages.Begin("reading the input")
			disk, err := workspace.OpenDisk()
			if err != nil {
				return err
			}
			input, err := rendered.Read(disk, paths, command.InOrStdin())
			if err != nil {
				return err
			}
			stages.Begin("validation")
			opts.Files, opts.Dirs, opts.Schemas = disk, input.Dirs, rendered.SchemaNames(disk, schemas)
			opts.Namespace, opts.APIVersions, opts.KubeVersion = namespace, apiVersions, kubeVersion
			result, err := validate.Objects(input.Objects, opts)
			if err != nil {
				return err
			}
			outcome := report.Report{Summary: result.Summary, Findings: append(result.Findings, input.Unreadable...),
				Failed: result.Failed || len(input.Unreadable) > 0, UncheckedKinds: result.UncheckedKinds}
			// Whoever reads the report may take their time.
			stop()
			err = report.Write(command.OutOrStdout(), *format, outcome, styleFor(os.Stdout))
			if err != nil || !outcome.Failed {
				return err
			}
			return reported(exitInvalid)
		},
	}
	flags := command.Flags()
	flags.StringArrayVar(&schemas, "schemas", nil, schemasUsage)
	flags.StringVar(&level, "validation", "", "strict, enforce, warn or off (default CMP_VALIDATION, else enforce)")
	flags.StringVar(&namespace, "namespace", "default", "namespace of objects that name none")
	flags.StringVar(&kubeVersion, "kube-version", "", "the cluster's version, such as 1.34.0")
	flags.StringSliceVar(&apiVersions, "api-versions", nil,
		"what the cluster serves, as GROUP/VERSION or GROUP/VERSION/KIND")
	format = addOutputFlag(command, report.Formats()...)
	return command
}
