package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline/settings"
	"github.com/argocdcmp/argocd-cmp/internal/review/check"
	"github.com/argocdcmp/argocd-cmp/internal/review/worker"
)

const workerName = "check-worker"

// fleetFlags say which apps a command is about.
type fleetFlags struct {
	check.Check
	planner *pipeline.Planner
}

// addFleetFlags adds the flags of addAppFlags, and those that find apps through their Applications.
func addFleetFlags(command *cobra.Command) *fleetFlags {
	f := &fleetFlags{planner: addAppFlags(command)}
	flags := command.Flags()
	name := flags.Lookup("name")
	name.Value = appended{&f.Names}
	name.Usage = "With --app, select apps by `NAME` or glob. Else the app's name, which is by default the directory's."
	flags.StringArrayVar(&f.Applications, "app", nil,
		"Follow the Applications and ApplicationSets in `PATH`, a file or a directory. Repeatable.")
	addRepoFlag(command, f.planner)
	flags.StringArrayVar(&f.Clusters, "clusters", nil,
		"With --app, a `FILE` of cluster Secrets for the clusters generator. Repeatable.")
	flags.Func("kustomize-build-options", "With --app, kustomize.buildOptions of argocd-cm, as `TEXT`.",
		func(options string) error {
			f.planner.KustomizeBuildOptions = &options
			return nil
		})
	return f
}

// appended is a flag that adds each of its values to a list.
type appended struct{ values *[]string }

func (a appended) Set(value string) error {
	if value != "" {
		*a.values = append(*a.values, value)
	}
	return nil
}

func (appended) String() string { return "" }
func (appended) Type() string   { return "string" }

// addBaseFlags adds the flags that name the revisions to compare with.
func (f *fleetFlags) addBaseFlags(command *cobra.Command) {
	command.Flags().StringVar(&f.Base, "base", "", "Judge each app's change since the git revision `REF`.")
	command.Flags().StringArrayVar(&f.RepoBases, "repo-base", nil,
		"The base of a --repo checkout, as `URL=REF`. By default that of --base. Repeatable.")
}

// prepare completes the flags with what the process knows.
func (f *fleetFlags) prepare(operator settings.Operator, dirs []string) (check.Check, error) {
	run := f.Check
	run.Planner, run.Operator, run.Dirs = *f.planner, operator, dirs
	run.Planner.Discover = operator.Discover
	if len(dirs) == 0 {
		run.Dirs = []string{"."}
	}
	self, err := os.Executable()
	run.Worker = []string{self, workerName}
	return run, err
}

// review does a command's work on all apps. It shows the progress, and leaves nothing behind if it is interrupted.
func (f *fleetFlags) review(
	command *cobra.Command, dirs []string, work func(context.Context, check.Check) error,
) error {
	operator, err := readOperator()
	if err != nil {
		return err
	}
	run, err := f.prepare(operator, dirs)
	if err != nil {
		return err
	}
	progress := newProgress()
	defer progress.clear()
	run.Progress = progress.show
	return interruptible(command.Context(), func(ctx context.Context) error { return work(ctx, run) })
}

// runCheck checks the apps, and prints on stderr what belongs in no report.
func (f *fleetFlags) runCheck(command *cobra.Command, dirs []string) (result check.Result, err error) {
	err = f.review(command, dirs, func(ctx context.Context, run check.Check) (err error) {
		result, err = run.Run(ctx)
		return err
	})
	for _, note := range result.Notes {
		fmt.Fprintln(stderr, "note:", note)
	}
	return result, err
}

// one plans the one app that the flags mean. It can be rendered until release is called.
func (f *fleetFlags) one(
	ctx context.Context, operator settings.Operator, dir string,
) (app pipeline.App, release func(), err error) {
	if len(f.Applications) == 0 {
		planner := *f.planner
		planner.Discover = operator.Discover
		for _, name := range f.Names {
			planner.Name = name
		}
		var stages pipeline.Stages
		stages.Begin("reading the settings")
		defer watch(operator, &stages)()
		app, err = planner.Directory(dir)
		return app, func() {}, err
	}
	run, err := f.prepare(operator, []string{dir})
	if err != nil {
		return app, nil, err
	}
	err = interruptible(ctx, func(ctx context.Context) (err error) {
		app, release, err = run.One(ctx)
		return err
	})
	return app, release, err
}

// statusOf returns the exit status of a check, whose report gives the reason.
func statusOf(result check.Result) error {
	switch {
	case result.Fault == check.NotRendered:
		return reported(exitRender)
	case result.Fault == check.BadSetting:
		return reported(exitUsage)
	case result.Report.Failed:
		return reported(exitInvalid)
	}
	return nil
}

// interruptible ends work's context on a signal, and gives it a moment to remove its temporary files.
func interruptible(ctx context.Context, work func(context.Context) error) error {
	const moment = 3 * time.Second
	interrupted := errors.New("interrupted")
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	defer context.AfterFunc(ctx, func() {
		time.Sleep(moment)
		exit(interrupted)
	})()
	if err := work(ctx); ctx.Err() == nil {
		return err
	}
	return interrupted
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
			return worker.Serve(command.Context(), os.Stdin, os.Stdout, operator)
		},
	}
}
