package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/term"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline/settings"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/sys/fetch"
	"github.com/argocdcmp/argocd-cmp/internal/sys/limits"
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
	network := operator.Network
	client := fetch.New(fetch.Config{
		AllowedHosts: network.AllowedHosts, Offline: network.Offline, CacheDir: network.CacheDir, Environ: network.Environ,
	})
	// The watchdog bounds the wait.
	operator.Validation.Fetch = func(url string) ([]byte, error) { return client.Schema(context.Background(), url) }
	return operator, err
}

func styleFor(file *os.File) report.Style {
	return report.Style{Color: term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == ""}
}

// watch holds the process to the operator's limits until stop is called, and ends it if one is exceeded.
func watch(operator settings.Operator, stages *pipeline.Stages) (stop func()) {
	return limits.Watch(operator.Limits, stages.Current, func(err error) { exit(pipeline.RenderError{Err: err}) })
}

// limited runs work in a render slot and under the operator's limits. It ends the process if one is exceeded.
func limited(
	ctx context.Context, operator settings.Operator, stages *pipeline.Stages, work func(pipeline.Runner) error,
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
	renderer := render.New(operator.Network)
	defer renderer.Close()
	runner := pipeline.Runner{Renderer: renderer, Validation: operator.Validation, Stage: stages.Begin}
	runner.Budget.Time = pipeline.LocatingTime(operator.Limits.Timeout)
	return work(runner)
}
