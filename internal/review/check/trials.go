package check

import (
	"context"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/review/experiment"
	"github.com/argocdcmp/argocd-cmp/internal/review/lint"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot/worker"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
)

func init() { worker.Register[experimentTask]() }

// experimentTask renders an app again and again, with something changed each time.
type experimentTask struct {
	// Before is the app at the base revision. It has no sources if there is none.
	App, Before argocd.App
	// Lint looks for files and patches that do nothing, and ListUsages tells what becomes of each value.
	Lint, ListUsages bool
	// APIs are those that the app's charts ask for.
	APIs []string
	// Rendered, if set, are the objects of a render with another time and other random values.
	Rendered  []manifest.Object
	Questions []experiment.Question
}

type experimentAnswer struct {
	Findings, Unstable []finding.Finding
	// SetBy holds the answers to the questions, by their places.
	SetBy  map[int][]finding.SetBy
	Usages []experiment.Usage
	// IsIncomplete tells that some values were taken for used without a trial.
	IsIncomplete bool
}

func (t experimentTask) Run(ctx context.Context, s *worker.Session, answer *experimentAnswer) error {
	app := experiment.NewApp(ctx, s.Renderer, t.App.Sources, s.Watch)
	base := app.Revision(t.Before.Sources)
	subjects, err := app.Subjects()
	if err != nil {
		return err
	}
	var results []render.Result
	for _, subject := range subjects {
		results = append(results, subject.Result)
	}
	found := pipeline.DraftOf(t.App, results)
	if t.Rendered != nil {
		found.Findings = experiment.Unstable(found.Objects, t.Rendered)
		found.Screen()
		answer.Unstable, found.Findings = found.Findings, nil
	}
	for i := 0; t.Lint && i < len(subjects); i++ {
		for _, f := range lint.Warnings(subjects[i]) {
			f.Level = s.Levels(t.App.Sources[i]).OfApp()
			if question, isRaised := experiment.QuestionOf(f); isRaised {
				if named := app.SetBy(question, base); len(named) > 0 {
					f.SetBy = &named[0]
				}
			}
			found.Findings = append(found.Findings, f)
		}
	}
	for i := 0; t.ListUsages && i < len(subjects); i++ {
		answer.Usages = append(answer.Usages, subjects[i].Usages()...)
		answer.IsIncomplete = answer.IsIncomplete || subjects[i].IsIncomplete
	}
	isUnused := func(u experiment.Usage) bool { return !u.IsUsed && len(u.Sent) == 0 }
	if apis := t.App.UnknownAPIs(t.APIs); len(apis) > 0 && slices.ContainsFunc(answer.Usages, isUnused) {
		// A value may count only on a cluster with those APIs. An app that does not render there uses none.
		var other experimentAnswer
		_ = experimentTask{App: t.App.WithAPIs(apis...), ListUsages: true}.Run(ctx, s, &other)
		for i := 0; i < len(other.Usages) && len(other.Usages) == len(answer.Usages); i++ {
			answer.Usages[i].IsUsed = answer.Usages[i].IsUsed || other.Usages[i].IsUsed
		}
	}
	found.Screen()
	answer.Findings, answer.SetBy = found.Findings, map[int][]finding.SetBy{}
	for i, question := range t.Questions {
		if setBy := app.SetBy(question, base); len(setBy) > 0 {
			answer.SetBy[i] = setBy
		}
	}
	return ctx.Err()
}
