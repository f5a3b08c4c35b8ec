package check

import (
	"cmp"
	"context"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/internal/review/experiment"
	"github.com/argocdcmp/argocd-cmp/internal/review/lint"
	"github.com/argocdcmp/argocd-cmp/internal/review/plan"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot/worker"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
)

func init() { worker.Register[experimentTask]() }

// experiment has apps rendered again: the new and changed ones to find what no schema can, and any to find the values
// that its findings and effects come from. One task does both, so that they share their renders.
func (r *run) experiment() {
	searches := func(a *review.App) bool { return !r.Quick && !a.IsUnchanged() }
	// The fields of a diff may be unstable only if a template used the clock or chance.
	mayBeUnstable := func(a *review.App) bool { return a.Now.Asked.Drew && (searches(a) || len(a.Diffs) > 0) }
	isWorthTrying := func(a *review.App) bool {
		isSound := a.Now.IsRendered() && len(a.Now.Failures) == 0
		return isSound && (searches(a) || mayBeUnstable(a) || len(r.inquiries(a)) > 0)
	}
	snapshot.Each(r.loader, "trying values", those(r.selected, isWorthTrying), func(a *review.App) {
		task, inquiries := experimentTask{App: judged(a), Search: searches(a)}, r.inquiries(a)
		if a.Base.IsRendered() {
			task.Before = a.Base.App
		}
		if mayBeUnstable(a) {
			task.Rendered = a.Now.Objects
		}
		for _, inquiry := range inquiries {
			task.Questions = append(task.Questions, inquiry.Question)
		}
		answer, failure := worker.Ask(r.loader.Pool, task)
		for i, setBy := range answer.SetBy {
			*inquiries[i].answer = placed(a.Now, setBy)
		}
		sumUpEffects(a)
		plan.MarkUnstable(a, answer.Unstable)
		if task.Search {
			found := slices.Concat(answer.Unstable, answer.Findings)
			for i := range found {
				found[i].SetBy = placed(a.Now, found[i].SetBy)
			}
			failure = cmp.Or(failure, r.markSearched(a, found))
			a.Findings = append(a.Findings, found...)
		}
		if failure != nil && failure.Cause == finding.Unavailable {
			failure.Reason = "the trials of its values did not end: " + failure.Reason
			a.Now.Failures = append(a.Now.Failures, failure)
		} else if failure != nil && task.Search {
			a.Warn(incomplete("not searched for unused values and unstable output", failure.Error()))
		}
	})
}

// markSearched searches the base too, to mark the findings of a search that are not new.
func (r *run) markSearched(a *review.App, found []finding.Finding) *finding.Failure {
	if len(found) == 0 || !a.Base.IsRendered() {
		return nil
	}
	task := experimentTask{App: a.Base.App, Search: true}
	if a.Base.Asked.Drew {
		task.Rendered = a.Base.Objects
	}
	answer, failure := worker.Ask(r.loader.Pool, task)
	match(found, slices.Concat(answer.Unstable, answer.Findings))
	return failure
}

// inquiry is a question about a field, and where its answer goes.
type inquiry struct {
	experiment.Question
	answer **finding.SetBy
}

// inquiries returns the questions that an app's findings and effects raise. A warning is not worth the renders in
// a quick check, and no finding is that will not be listed.
func (r *run) inquiries(a *review.App) []inquiry {
	var all []inquiry
	for i := range a.Findings {
		f := &a.Findings[i]
		isWorthIt := f.Severity == finding.Error && (!f.Existing || a.IsTouched) || !r.Quick && !a.IsUnchanged() && !f.Existing
		if question, isRaised := experiment.QuestionOf(*f); isRaised && isWorthIt {
			all = append(all, inquiry{question, &f.SetBy})
		}
	}
	if !a.Base.IsRendered() {
		return all
	}
	changeOf := func(field experiment.Field) experiment.Question {
		return experiment.Question{Field: field, About: experiment.ItsChange}
	}
	for i := range a.Effects {
		effect := &a.Effects[i]
		if len(effect.Reasons) == 0 {
			all = append(all, inquiry{changeOf(experiment.Field{Object: effect.Object}), &effect.SetBy})
		}
		for j := range effect.Reasons {
			reason := &effect.Reasons[j]
			all = append(all, inquiry{changeOf(experiment.Field{Object: reason.Object, Path: reason.At}), &reason.SetBy})
		}
	}
	return all
}

// sumUpEffects gives each effect the value of the first of its reasons that has one.
func sumUpEffects(a *review.App) {
	for i := range a.Effects {
		effect := &a.Effects[i]
		for _, reason := range effect.Reasons {
			effect.SetBy = cmp.Or(effect.SetBy, reason.SetBy)
		}
	}
}

// placed names a value's file as the report does.
func placed(app *snapshot.App, setBy *finding.SetBy) *finding.SetBy {
	if setBy == nil || setBy.File == "" {
		return setBy
	}
	at := finding.Finding{File: setBy.File}
	place(app, &at)
	return &finding.SetBy{Key: setBy.Key, File: at.File, Line: setBy.Line}
}

// experimentTask renders an app again and again, with something changed each time.
type experimentTask struct {
	// Before is the app at the base revision. It has no sources if there is none.
	App, Before argocd.App
	// Search looks for input that does nothing.
	Search bool
	// Rendered, if set, are the objects of a render with another time and other random values.
	Rendered  []manifest.Object
	Questions []experiment.Question
}

type experimentAnswer struct {
	Findings, Unstable []finding.Finding
	// SetBy holds the answers to the questions, by their places.
	SetBy map[int]*finding.SetBy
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
	for i := 0; t.Search && i < len(subjects); i++ {
		for _, f := range lint.Warnings(subjects[i]) {
			f.Level = s.Levels(t.App.Sources[i]).OfApp()
			if question, isRaised := experiment.QuestionOf(f); isRaised {
				f.SetBy = app.SetBy(question, base)
			}
			found.Findings = append(found.Findings, f)
		}
	}
	found.Screen()
	answer.Findings, answer.SetBy = found.Findings, map[int]*finding.SetBy{}
	for i, question := range t.Questions {
		if setBy := app.SetBy(question, base); setBy != nil {
			answer.SetBy[i] = setBy
		}
	}
	return ctx.Err()
}
