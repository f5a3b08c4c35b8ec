package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/release"
	"github.com/argocdcmp/argocd-cmp/internal/engine/native"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot/worker"
	"github.com/argocdcmp/argocd-cmp/internal/sys/fetch"
)

const workerName = "check-worker"

// addFleetFlags adds the flags of addAppFlags, and those that find apps through their Applications.
func addFleetFlags(command *cobra.Command) *snapshot.Request {
	request := addAppFlags(command)
	flags := command.Flags()
	name := flags.Lookup("name")
	name.Value = appended{&request.Names}
	name.Usage = "Select Applications by `NAME` or glob. For a directory, the app's name, which is by default its own."
	flags.StringArrayVar(&request.Applications, "app", nil,
		"Follow the Applications and ApplicationSets in `PATH`, a file or a directory. Repeatable.")
	flags.StringArrayVar(&request.Repos, "repo", nil,
		"The checkout of another repository, as `URL=DIR`. Repeatable.")
	flags.StringArrayVar(&request.Clusters, "clusters", nil,
		"A `FILE` of cluster Secrets for the clusters generator. Repeatable.")
	flags.Func("mirror", "Fetch all whose URL starts with FROM from TO, as `FROM=TO`. Repeatable.",
		func(entry string) error {
			from, to, _ := strings.Cut(entry, "=")
			if request.Mirrors = append(request.Mirrors, fetch.Mirror{From: from, To: to}); from == "" || to == "" {
				return errors.New("want FROM=TO")
			}
			return nil
		})
	flags.Func("argocd-version",
		"The `VERSION` of Argo CD. By default the one that the repository deploys, else the newest.",
		func(version string) (err error) {
			request.Planner.ArgoCD.Release, err = release.Parse(version)
			return err
		})
	flags.StringVar(&request.Planner.ArgoCD.Namespace, "argocd-namespace", "",
		"The `NAMESPACE` of Argo CD. By default where the repository deploys it, else that of the roots.")
	request.Planner.Plugins = map[string]native.Tool{}
	flags.Func("plugin", "Another plugin only wraps kustomize, helm or directory, as `NAME=TYPE`. Repeatable.",
		func(entry string) error {
			name, tool, _ := strings.Cut(entry, "=")
			if !slices.Contains([]native.Tool{native.Kustomize, native.Helm, native.Directory}, native.Tool(tool)) {
				return errors.New("want NAME=kustomize, NAME=helm or NAME=directory")
			}
			request.Planner.Plugins[name] = native.Tool(tool)
			return nil
		})
	flags.Func("kustomize-build-options", "The setting kustomize.buildOptions of argocd-cm, as `TEXT`.",
		func(options string) error {
			request.Planner.ArgoCD.Set(argocd.BuildOptions, options)
			return nil
		})
	return request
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

// withLoader does a command's work on the apps that a request means. It shows the progress, and leaves nothing behind
// if it is interrupted.
func withLoader(
	command *cobra.Command, request snapshot.Request, dirs []string, work func(context.Context, *snapshot.Loader) error,
) (err error) {
	if request.Operator, err = readOperator(); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	request.Worker, request.Planner.Discover = []string{self, workerName}, request.Operator.Discover
	if request.Dirs = dirs; len(dirs) == 0 {
		request.Dirs = []string{"."}
		if request.Discover && request.RepoRoot != "" {
			request.Dirs[0] = request.RepoRoot
		}
	}
	progress := newProgress()
	request.Progress = progress.show
	return interruptible(command.Context(), func(ctx context.Context) error {
		loader, err := snapshot.Open(ctx, request)
		if err != nil {
			return err
		}
		atExit = loader.Remove
		defer loader.Close()
		err = work(ctx, loader)
		progress.clear()
		for _, note := range loader.Notes {
			fmt.Fprintln(stderr, "note:", report.Printable(note))
		}
		return err
	})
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
