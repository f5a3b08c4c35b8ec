package worker

import (
	"context"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/review/experiment"
	"github.com/argocdcmp/argocd-cmp/internal/review/lint"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
)

// Experiment renders an app again and again, with something changed each time.
type Experiment struct {
	// Before is the app at the base revision. It has no sources if there is none.
	App, Before pipeline.App
	// Search looks for unstable output, and for input that does nothing.
	Search bool
	// Questions are answered in Answer.SetBy.
	Questions []experiment.Question
}

func (t Experiment) run(ctx context.Context, s *session, answer *Answer) error {
	app := experiment.NewApp(ctx, s.Renderer, s.requests(t.App), s.watch)
	base := app.Revision(s.requests(t.Before))
	subjects, err := app.Subjects()
	if err != nil {
		return err
	}
	if t.Search {
		for i, subject := range subjects {
			if err := s.search(ctx, t.App.Sources[i], subject, answer); err != nil {
				return err
			}
		}
	}
	for i := range answer.Inspection.Findings {
		draft := &answer.Inspection.Findings[i]
		if question, isRaised := experiment.QuestionOf(*draft); isRaised {
			draft.SetBy = app.SetBy(question, base)
		}
	}
	answer.SetBy = map[int]*finding.SetBy{}
	for i, question := range t.Questions {
		if setBy := app.SetBy(question, base); setBy != nil {
			answer.SetBy[i] = setBy
		}
	}
	return ctx.Err()
}

func (s *session) requests(app pipeline.App) []render.Request {
	requests := app.Requests()
	for i := range requests {
		requests[i].Stage = s.Stage
	}
	return requests
}

func (s *session) search(
	ctx context.Context, source pipeline.Source, subject *experiment.Subject, answer *Answer,
) error {
	// Only a chart has a clock and random functions.
	ordinary := subject.Result
	if len(subject.Releases) > 0 {
		var err error
		if ordinary, err = s.render(ctx, source.Request()); err != nil {
			return err
		}
	}
	findings, err := lint.Warnings(subject, ordinary.Objects)
	found := pipeline.Draft{Renders: []render.Result{subject.Result}}
	level := s.Levels(source).Levels().OfApp()
	for _, f := range findings {
		f.Level = level
		found.Findings = append(found.Findings, f)
	}
	found.Screen()
	answer.Inspection.Add(found.Inspection)
	return err
}
