package main

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/review/check"
)

const workerName = "check-worker"

func checkCommand() *cobra.Command {
	var (
		run    check.Check
		format = report.Text
	)
	command := &cobra.Command{
		Use:   "check [DIR...]",
		Short: "Render and validate every app below DIR, and look for what no schema can find",
		Example: `  cmp check --base origin/main --output github
  cmp check --app applications/`,
	}
	planner := addAppFlags(command)
	command.Flags().StringArrayVar(&run.Applications, "app", nil, "Check the Applications in `PATH`, a file or a directory, instead. Repeatable.")
	addRepoFlag(command, planner)
	command.Flags().StringVar(&run.Base, "base", "", "Also judge each app's change since the git revision `REF`.")
	command.Flags().BoolVar(&run.Quick, "quick", false, "Leave out the renders that find unused values and unstable output.")
	addOutputFlag(command, &format)
	command.RunE = func(command *cobra.Command, args []string) error {
		operator, err := readOperator()
		if err != nil {
			return err
		}
		self, err := os.Executable()
		if err != nil {
			return err
		}
		planner.Discover = operator.Discover
		run.Planner, run.Operator, run.Worker, run.Progress = *planner, operator, []string{self, workerName}, progress()
		if run.Dirs = args; len(args) == 0 {
			run.Dirs = []string{"."}
		}
		// An interrupted run still removes its copy of the base.
		ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		outcome, fault, err := run.Run(ctx)
		if err == nil {
			err = report.Write(command.OutOrStdout(), format, outcome, styleFor(os.Stdout))
		}
		switch {
		case err != nil:
			return err
		case fault == check.NotRendered:
			return reported(exitRender)
		case fault == check.BadSetting:
			return reported(exitUsage)
		case outcome.Failed:
			return reported(exitInvalid)
		}
		return nil
	}
	return command
}

// progress keeps one line up to date on a terminal, and clears it when a phase ends.
func progress() func(phase string, done, total int) {
	onTerminal := term.IsTerminal(int(stderr.Fd()))
	return func(phase string, done, total int) {
		if onTerminal && done < total {
			fmt.Fprintf(stderr, "\r\x1b[K%s: %d of %d", phase, done, total)
		} else if onTerminal {
			fmt.Fprint(stderr, "\r\x1b[K")
		}
	}
}

func workerCommand() *cobra.Command {
	return &cobra.Command{
		Use:    workerName,
		Hidden: true,
		RunE: func(command *cobra.Command, _ []string) error {
			operator, err := readOperator()
			if err != nil {
				return err
			}
			hideLibraries()
			return check.Serve(command.Context(), os.Stdin, os.Stdout, operator, func(err error) { exit(pipeline.RenderError{Err: err}) })
		},
	}
}
