package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline/settings"
	"github.com/argocdcmp/argocd-cmp/internal/report"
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
		operator, err := readOperator()
		if err != nil {
			return err
		}
		app, release, err := apps.one(command.Context(), operator, directory(args))
		if err != nil {
			return err
		}
		defer release()
		if app.HasStandIns {
			const fix = "generate its parent, save the Application from that output, and name it with --app"
			return fmt.Errorf("the Application %s depends on an encrypted value of its parent; %s", app.Name, fix)
		}
		return generate(command.Context(), command.OutOrStdout(), operator, app, verbose)
	}
	return command
}

func generate(ctx context.Context, out io.Writer, operator settings.Operator, app pipeline.App, verbose bool) error {
	var (
		stages  pipeline.Stages
		outcome pipeline.Outcome
		stream  []byte
	)
	operator.Validation.ForSync = true
	style := styleFor(stderr)
	if !verbose {
		style.Max = maxFindings
	}
	err := limited(ctx, operator, &stages, func(runner pipeline.Runner) (err error) {
		if verbose {
			runner.Debug = stderr
		}
		runner.Budget.Shown, runner.WarmUp = style.Max, true
		if outcome, err = runner.Run(ctx, app); err == nil && !outcome.Failed {
			stages.Begin("printing")
			stream, err = pipeline.Stream(outcome.Objects)
		}
		return err
	})
	if verbose {
		fmt.Fprintf(stderr, "%stime: %s\n", outcome.Describe(app), &stages)
	}
	if err != nil {
		return err
	}
	if verbose || len(outcome.Findings) > 0 {
		// A closed stderr must not cost the app its objects.
		_ = report.Write(stderr, report.Text, report.Report{
			Summary: outcome.Summary, Findings: outcome.Findings, Failed: outcome.Failed, Ignored: outcome.Ignored,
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
