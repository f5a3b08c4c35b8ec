package check

import (
	"cmp"
	"slices"
	"sync"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/internal/review/plan"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot/worker"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lists"
)

// experiment has apps rendered again: the new and changed ones to find what no schema can, and any to find the values
// that its findings and effects come from. One task does both, so that they share their renders.
func (r *run) experiment() {
	searched := &searches{byRender: map[*snapshot.Render]search{}}
	var mutex sync.Mutex
	var named []answered
	isWorthTrying := func(a *review.App) bool {
		isSound := a.Now.IsRendered() && len(a.Now.Failures) == 0
		return a.Now == nil && r.followsValues(a) ||
			isSound && (r.lints(a) || r.followsValues(a) || r.mayBeUnstable(a) || len(r.inquiries(a)) > 0)
	}
	tried := lists.Filter(r.selected, isWorthTrying)
	snapshot.Each(r.loader, "trying values", tried, func(a *review.App) {
		if a.Now == nil {
			r.search(a.Base, searched)
			return
		}
		answers := r.try(a, searched)
		mutex.Lock()
		defer mutex.Unlock()
		named = append(named, answers...)
	})
	r.traceToParents(named)
	for _, a := range tried {
		sumUpEffects(a)
	}
	if concerned := lists.Filter(tried, r.followsValues); len(concerned) > 0 {
		r.reportUnused(concerned, searched)
	}
}

func (r *run) lints(a *review.App) bool { return !r.Quick && !a.IsUnchanged() }

// followsValues tells whether an app is searched for values without effect.
func (r *run) followsValues(a *review.App) bool {
	return r.lints(a) || r.IsPlan && !a.IsUnchanged() && a.Base.IsRendered()
}

// mayBeUnstable tells whether a template used the clock or chance, where that matters.
func (r *run) mayBeUnstable(a *review.App) bool {
	return a.Now.Asked.Drew && (r.lints(a) || len(a.Diffs) > 0)
}

// try runs an app's experiments, and returns the answers that may lead further, to a parent's values.
func (r *run) try(a *review.App, searched *searches) (answers []answered) {
	task, inquiries := experimentTask{App: judged(a), Lint: r.lints(a), ListUsages: r.followsValues(a)}, r.inquiries(a)
	if task.APIs = a.Now.Asked.APIs; a.Base.IsRendered() {
		task.Before = a.Base.App
	}
	if r.mayBeUnstable(a) {
		task.Rendered = a.Now.Objects
	}
	for _, inquiry := range inquiries {
		task.Questions = append(task.Questions, inquiry.Question)
	}
	var found []finding.Finding
	searchBase := sync.OnceValue(func() *finding.Failure { return r.searchBase(a, found, searched) })
	if task.ListUsages && !task.Lint {
		// There will be no findings to look for at the base, so its search need not wait.
		go searchBase() //nolint:errcheck // The call below waits for its result.
	}
	answer, failure := worker.Ask(r.loader.Pool, task)
	for i, named := range answer.SetBy {
		inquiries[i].answer(named)
		for j := range named {
			answers = append(answers, answered{a.Now, &named[j]})
		}
	}
	plan.MarkUnstable(a, answer.Unstable)
	if task.Lint {
		found = slices.Concat(answer.Unstable, answer.Findings)
	}
	for _, f := range found {
		if f.SetBy != nil {
			answers = append(answers, answered{a.Now, f.SetBy})
		}
	}
	if task.ListUsages {
		searched.add(a.Now, answer.Usages, failure != nil)
		failure = cmp.Or(failure, searchBase())
	}
	a.Findings = append(a.Findings, found...)
	switch {
	case failure != nil && failure.Cause == finding.Unavailable:
		failure.Reason = "the trials of its values did not end: " + failure.Reason
		a.Now.Failures = append(a.Now.Failures, failure)
	case failure != nil && task.ListUsages:
		a.Warn(finding.Incomplete("not searched for unused values and unstable output", failure.Error()))
	case answer.IsIncomplete && task.Lint:
		a.Warn(finding.Incomplete("not fully searched for unused values",
			"too many of its values need a render of their own"))
	}
	return answers
}

// searchBase searches the base too, and marks the findings of a search that are not new.
func (r *run) searchBase(a *review.App, found []finding.Finding, searched *searches) *finding.Failure {
	if !a.Base.IsRendered() {
		return nil
	}
	task := experimentTask{App: a.Base.App, APIs: a.Base.Asked.APIs, Lint: len(found) > 0, ListUsages: true}
	if a.Base.Asked.Drew && task.Lint {
		task.Rendered = a.Base.Objects
	}
	answer, failure := worker.Ask(r.loader.Pool, task)
	searched.add(a.Base, answer.Usages, failure != nil)
	match(found, slices.Concat(answer.Unstable, answer.Findings))
	return failure
}

// search learns what an app does with its values, for the sake of another. The pool keeps a failure that fails the run.
func (r *run) search(app *snapshot.App, searched *searches) {
	if app.IsRendered() {
		answer, failure := worker.Ask(r.loader.Pool, experimentTask{App: app.App, APIs: app.Asked.APIs, ListUsages: true})
		searched.add(app, answer.Usages, failure != nil)
	}
}
