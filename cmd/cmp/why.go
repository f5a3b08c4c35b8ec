package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/review/experiment"
	"github.com/argocdcmp/argocd-cmp/internal/review/why"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
)

func whyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "why (KEY | KIND/NAME FIELD) [DIR]",
		Short: "Follow a value to the fields that it reaches, or a field back to what made it",
		Example: `  cmp why kubernetesVersion clusters/demo --helm-values-files prod.yaml
  cmp why Deployment/web spec.replicas --app clusters/ --name prod`,
		Args: cobra.RangeArgs(1, 3),
	}
	apps := addFleetFlags(command)
	format := addOutputFlag(command, report.Text, report.JSON)
	command.RunE = func(command *cobra.Command, args []string) error {
		asked, err := parseQuestion(args)
		if err != nil {
			return err
		}
		if _, err := applyDefaults(command, apps, asked.dirs); err != nil {
			return err
		}
		return withLoader(command, *apps, asked.dirs, func(ctx context.Context, loader *snapshot.Loader) error {
			answer, err := asked.answer(ctx, loader)
			switch {
			case err != nil:
			case *format == report.Text:
				_, err = io.WriteString(command.OutOrStdout(), answer.String())
			default:
				err = report.Encode(command.OutOrStdout(), answer)
			}
			return err
		})
	}
	return command
}

// question is about a value if object is empty, and else about one of that object's fields.
type question struct {
	object string
	path   manifest.Path
	// dirs holds at most one.
	dirs []string
}

func parseQuestion(args []string) (asked question, err error) {
	// A key may hold a slash too, as a label's does, but only after a dot.
	if kind, _, hasSlash := strings.Cut(args[0], "/"); hasSlash && !strings.ContainsAny(kind, ".[") {
		if len(args) == 1 {
			return asked, fmt.Errorf("name a field too, as in: why %s spec.replicas", args[0])
		}
		asked.object, args = args[0], args[1:]
	}
	if len(args) > 2 {
		return asked, errors.New("give a KEY and at most one DIR, or KIND/NAME, a FIELD and at most one DIR")
	}
	asked.dirs = args[1:]
	asked.path, err = values.ParseKey(args[0])
	return asked, err
}

func (q question) answer(ctx context.Context, loader *snapshot.Loader) (fmt.Stringer, error) {
	app, _, err := loader.One()
	if err != nil {
		return nil, err
	}
	operator := loader.Operator
	renderer := render.New(render.Options{Network: operator.Network, StandIns: true})
	defer renderer.Close()
	var stages pipeline.Stages
	stages.Begin("an experiment")
	// The limits hold for each render, not for their sum.
	eachRender := func() (stop func()) { return watch(operator, &stages) }
	own := experiment.NewApp(ctx, renderer, app.Sources, eachRender)
	subjects, err := own.Subjects()
	if err != nil {
		return nil, pipeline.RenderError{Err: err}
	}
	var loadErr error
	load := func() (all *snapshot.Snapshot) {
		all, _, loadErr = loader.Load()
		return all
	}
	relatives := why.NewRelatives(app, own, load)
	var answer fmt.Stringer
	if q.object == "" {
		answer = relatives.Key(subjects, q.path)
	} else {
		answer, err = relatives.Field(subjects, q.object, q.path)
	}
	return answer, errors.Join(err, loadErr, ctx.Err())
}
