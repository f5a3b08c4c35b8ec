package worker

import (
	"context"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/review/experiment"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

// Experiment renders an app again and again, to find unstable output and unused values.
type Experiment struct {
	App pipeline.App
}

func (t Experiment) run(ctx context.Context, s *session, answer *Answer) error {
	for _, source := range t.App.Sources {
		findings, err := s.experiment(ctx, source.Request())
		if err != nil {
			return err
		}
		level := s.Levels(source).LevelOf(manifest.Object{})
		for _, finding := range findings {
			answer.Inspection.Drafts = append(answer.Inspection.Drafts, validate.Draft{Finding: finding, Level: level})
		}
	}
	return nil
}

func (s *session) experiment(ctx context.Context, request render.Request) ([]validate.Finding, error) {
	first, err := s.render(ctx, request)
	if err != nil {
		return nil, err
	}
	request.Repeatable, request.ListValues = true, true
	baseline, err := s.render(ctx, request)
	if err != nil {
		return nil, err
	}
	request.ListValues = false
	again := func(overrides []render.Override) ([]manifest.Object, error) {
		request.Overrides = overrides
		result, err := s.render(ctx, request)
		return result.Objects, err
	}
	return slices.Concat(experiment.Unstable(first.Objects, baseline.Objects), experiment.Unused(baseline, again)), nil
}
