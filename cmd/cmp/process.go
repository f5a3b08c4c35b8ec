package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/term"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/settings"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
	"github.com/argocdcmp/argocd-cmp/internal/sys/git"
	"github.com/argocdcmp/argocd-cmp/internal/sys/limits"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
)

const product = "argocd-cmp-ytt"

func readOperator() (settings.Operator, error) {
	operator, err := settings.ReadOperator(argocd.NewEnvironment(os.Environ()))
	operator.Network.Environ = os.Environ()
	// With no home directory there is no cache.
	if dir, err := os.UserCacheDir(); err == nil && operator.Network.CacheDir == "" {
		operator.Network.CacheDir = filepath.Join(dir, product)
	}
	// Argo CD has let the app use its own repository.
	if own := os.Getenv("ARGOCD_APP_SOURCE_REPO_URL"); own != "" {
		operator.Network.OwnRepositories = []string{own}
	}
	operator.Connect(operator.Network)
	return operator, err
}

func styleFor(file *os.File) report.Style {
	return report.Style{Color: term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == ""}
}

// watch holds the process to the operator's limits until stop is called, and ends it if one is exceeded.
func watch(operator settings.Operator, stages *pipeline.Stages) (stop func()) {
	return limits.Watch(operator.Limits, stages.Current, func(err error) { exit(pipeline.RenderError{Err: err}) })
}

// planDirectory plans the app in a directory within this process, as the sidecar does.
func planDirectory(
	ctx context.Context, request snapshot.Request, operator *settings.Operator, dir string,
) (argocd.App, error) {
	root, err := workspace.RootOf(dir, request.RepoRoot)
	if err != nil {
		return argocd.App{}, err
	}
	name, err := workspace.NameIn(root, dir)
	if err = cmp.Or(request.Planner.Check(), err); err != nil {
		return argocd.App{}, err
	}
	planner := request.Planner
	planner.Checkouts = []argocd.Checkout{argocd.NewCheckout(root)}
	for _, name := range request.Names {
		planner.Name = name
	}
	operator.Network.Mirrors = request.Mirrors
	// What Argo CD sends may hold a .git that the repository's author wrote.
	if !planner.Variables.FromArgoCD() {
		operator.Network.OwnRepositories = slices.Collect(maps.Values(git.Remotes(root)))
		operator.Connect(operator.Network)
	}
	var stages pipeline.Stages
	stages.Begin("reading the settings")
	defer watch(*operator, &stages)()
	return planner.Directory(ctx, name)
}

// limited runs work in a render slot and under the operator's limits. It ends the process if one is exceeded.
func limited(
	ctx context.Context, operator settings.Operator, stages *pipeline.Stages, options render.Options,
	work func(pipeline.Runner) error,
) error {
	defer watch(operator, stages)()
	stages.Begin("the wait for a render slot (CMP_PARALLELISM)")
	slots := filepath.Join(os.TempDir(), fmt.Sprint(product, "-slots-", os.Getuid()))
	release, err := limits.Acquire(ctx, slots, operator.Parallelism)
	if err != nil {
		return pipeline.RenderError{Err: err}
	}
	defer release()
	stages.Begin("start-up")
	options.Network, options.Stage = operator.Network, stages.Begin
	renderer := render.New(options)
	defer renderer.Close()
	runner := pipeline.Runner{Renderer: renderer, Validation: operator.Validation}
	runner.Budget.Time = pipeline.LocatingTime(operator.Limits.Timeout)
	return work(runner)
}
