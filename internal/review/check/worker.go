package check

import (
	"context"
	"encoding/gob"
	"errors"
	"io"
	"path/filepath"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline/settings"
	"github.com/argocdcmp/argocd-cmp/internal/review/experiment"
	"github.com/argocdcmp/argocd-cmp/internal/sys/limits"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
)

// Serve answers tasks until in ends. refuse is called if a render exceeds a limit, and must end the process.
func Serve(ctx context.Context, in io.Reader, out io.Writer, operator settings.Operator, refuse func(error)) error {
	tasks, answers := gob.NewDecoder(in), gob.NewEncoder(out)
	for {
		var task Task
		if err := tasks.Decode(&task); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		stages := &pipeline.Stages{}
		s := session{
			Runner: pipeline.Runner{Renderer: render.New(operator.Network), Validation: operator.Validation, Stage: stages.Begin},
			watch:  func() func() { return limits.Watch(operator.Limits, stages.Current, refuse) },
		}
		answer, err := s.do(ctx, task)
		s.Renderer.Close()
		if err != nil {
			answer.add(task.failure(err))
		}
		if err := answers.Encode(answer); err != nil {
			return err
		}
	}
}

// session is the renders of one task. The limits hold for each, not for their sum.
type session struct {
	pipeline.Runner
	watch func() (stop func())
}

func (s session) do(ctx context.Context, task Task) (Answer, error) {
	switch task.Kind {
	case tryValues:
		return s.experiment(ctx, task.App)
	case compare:
		return s.compare(ctx, task.Before, task.App)
	}
	defer s.watch()()
	outcome, err := s.Run(ctx, task.App)
	answer := Answer{Summary: outcome.Summary, Findings: outcome.Findings, Failed: outcome.Failed}
	for i, rendered := range outcome.Renders {
		for _, dir := range rendered.Uses {
			answer.Uses = append(answer.Uses, filepath.Join("/", task.App.Sources[i].Root, dir))
		}
	}
	if err == nil && !outcome.Failed {
		// What generate would refuse to print must not pass here.
		_, err = pipeline.Stream(outcome.Objects)
	}
	return answer, err
}

func (s session) render(ctx context.Context, request render.Request) (render.Result, error) {
	defer s.watch()()
	request.Stage = s.Stage
	return s.Renderer.Render(ctx, request)
}

func (s session) experiment(ctx context.Context, app pipeline.App) (answer Answer, _ error) {
	for _, source := range app.Sources {
		request := source.Request()
		first, err := s.render(ctx, request)
		if err != nil {
			return answer, err
		}
		request.Repeatable, request.ListValues = true, true
		baseline, err := s.render(ctx, request)
		if err != nil {
			return answer, err
		}
		request.ListValues = false
		findings := slices.Concat(experiment.Unstable(first.Objects, baseline.Objects),
			experiment.Unused(baseline, func(overrides []render.Override) ([]manifest.Object, error) {
				request.Overrides = overrides
				result, err := s.render(ctx, request)
				return result.Objects, err
			}))
		findings, failed := s.Levels(source).Judge(findings)
		answer.add(Answer{Findings: findings, Failed: failed})
	}
	return answer, nil
}
