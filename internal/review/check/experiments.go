package check

import (
	"cmp"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/review/experiment"
	"github.com/argocdcmp/argocd-cmp/internal/review/worker"
)

// experiment has apps rendered again: the new and changed ones to find what no schema can, and any to find the values
// that its findings and effects come from. One task does both, so that they share their renders.
func (r *run) experiment(entries []*entry) {
	searches := func(e *entry) bool { return !r.Quick && !e.isUnchanged() }
	isWorthTrying := func(e *entry) bool {
		return e.selected && e.now.isRendered() && e.now.isSound() && (searches(e) || len(r.inquiries(e)) > 0)
	}
	each(r, "trying values", those(entries, isWorthTrying), func(e *entry) {
		task, inquiries := worker.Experiment{App: e.now.app, Search: searches(e)}, r.inquiries(e)
		if e.base.isRendered() {
			task.Before = e.base.app
		}
		for _, inquiry := range inquiries {
			task.Questions = append(task.Questions, inquiry.Question)
		}
		answer := r.pool.Ask(task)
		for i, setBy := range answer.SetBy {
			*inquiries[i].answer = e.now.placed(setBy)
		}
		e.sumUpEffects()
		for i := range answer.Inspection.Findings {
			draft := &answer.Inspection.Findings[i]
			draft.SetBy = e.now.placed(draft.SetBy)
		}
		e.found.Add(answer.Inspection)
		if answer.Failure != nil && task.Search {
			e.warn(incomplete("not searched for unused values and unstable output", answer.Failure.String()))
		}
	})
}

// inquiry is a question about a field, and where its answer goes.
type inquiry struct {
	experiment.Question
	answer **finding.SetBy
}

// inquiries returns the questions that an app's findings and effects raise. A warning is not worth the renders in
// a quick check, or in an app that the change does not touch.
func (r *run) inquiries(e *entry) []inquiry {
	var all []inquiry
	for i := range e.found.Findings {
		draft := &e.found.Findings[i]
		isWorthIt := draft.Severity == finding.Error || !r.Quick && !e.isUnchanged()
		if question, isRaised := experiment.QuestionOf(*draft); isRaised && isWorthIt {
			all = append(all, inquiry{question, &draft.SetBy})
		}
	}
	if !e.base.isRendered() {
		return all
	}
	changeOf := func(field experiment.Field) experiment.Question {
		return experiment.Question{Field: field, About: experiment.ItsChange}
	}
	for i := range e.outcome.Effects {
		effect := &e.outcome.Effects[i]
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
func (e *entry) sumUpEffects() {
	for i := range e.outcome.Effects {
		effect := &e.outcome.Effects[i]
		for _, reason := range effect.Reasons {
			effect.SetBy = cmp.Or(effect.SetBy, reason.SetBy)
		}
	}
}

// placed names a value's file as the report does.
func (v *version) placed(setBy *finding.SetBy) *finding.SetBy {
	if setBy == nil || setBy.File == "" {
		return setBy
	}
	at := finding.Finding{File: setBy.File}
	v.place(&at)
	return &finding.SetBy{Key: setBy.Key, File: at.File, Line: setBy.Line}
}
