package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/settings"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

// maxFindings keeps a failure readable in Argo CD's UI.
const maxFindings = 20

func generateCommand() *cobra.Command {
	var verbose bool
	command := &cobra.Command{
		Use:   "generate [DIR]",
		Short: "Render an app, validate it and print it",
		Long:  "Render an app, validate it and print it. Standard output gets all of it or nothing.",
		Example: `  cmp generate clusters/demo --env region=lab --helm-values-files prod.yaml
  cmp generate --app application.yaml
  cmp generate --app clusters/ --name prod-cluster`,
		Args: cobra.MaximumNArgs(1),
	}
	apps := addFleetFlags(command)
	command.Flags().BoolVarP(&verbose, "verbose", "v", false,
		"Tell which pipeline, values and schemas were used, and each stage's time.")
	command.RunE = func(command *cobra.Command, args []string) error {
		if len(apps.Applications) == 0 {
			operator, err := readOperator()
			if err != nil {
				return err
			}
			app, err := planDirectory(command.Context(), *apps, &operator, directory(args))
			if err != nil {
				return err
			}
			return generate(command.Context(), command.OutOrStdout(), operator, app, verbose)
		}
		apps.OnDisk = true
		return withLoader(command, *apps, args, func(ctx context.Context, loader *snapshot.Loader) error {
			app, isStandIn, err := loader.One()
			if err != nil {
				return err
			}
			if isStandIn {
				const fix = "generate its parent, save the Application from that output, and name it with --app"
				return fmt.Errorf("the Application %s depends on an encrypted value of its parent; %s", app.Name, fix)
			}
			return generate(ctx, command.OutOrStdout(), loader.Operator, app, verbose)
		})
	}
	return command
}

func generate(ctx context.Context, out io.Writer, operator settings.Operator, app argocd.App, verbose bool) error {
	var (
		stages  pipeline.Stages
		draft   pipeline.Draft
		outcome validate.Result
		ignored int
		stream  []byte
	)
	operator.Validation.ForSync = true
	style := styleFor(stderr)
	options := render.Options{Expect: pipeline.WarmUp}
	if verbose {
		options.Debug = stderr
	} else {
		style.Max = maxFindings
	}
	err := limited(ctx, operator, &stages, options, func(runner pipeline.Runner) (err error) {
		if draft, err = runner.Render(ctx, app); err == nil {
			err = runner.Inspect(ctx, &draft, nil)
		}
		if err != nil {
			return err
		}
		runner.Budget.Shown = style.Max
		if outcome, ignored = runner.Conclude(draft); !outcome.Failed {
			stages.Begin("printing")
			stream, err = pipeline.Stream(draft.Objects)
		}
		return err
	})
	if verbose {
		fmt.Fprintf(stderr, "%stime: %s\n", draft.Describe(), &stages)
	}
	if err != nil {
		return err
	}
	if verbose || len(outcome.Findings) > 0 {
		// A closed stderr must not cost the app its objects.
		_ = report.Write(stderr, report.Text, report.Report{
			Summary: outcome.Summary, Findings: outcome.Findings, Failed: outcome.Failed, Ignored: ignored,
			UncheckedKinds: outcome.UncheckedKinds,
		}, style)
	}
	if outcome.Failed {
		return reported(exitInvalid)
	}
	if _, err := out.Write(stream); err != nil {
		return pipeline.RenderError{Err: err}
	}
	return nil
}
