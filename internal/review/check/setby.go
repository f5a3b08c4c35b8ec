package check

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/internal/review/experiment"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot/worker"
)

// answered is a value of an app that a field comes from.
type answered struct {
	app   *snapshot.App
	setBy *finding.SetBy
}

// traceToParents follows each value that stands in an Application to where it was written, through every parent.
func (r *run) traceToParents(all []answered) {
	family := experiment.FamilyOf(r.Now)
	for len(all) > 0 {
		byParent := map[*snapshot.App][]answered{}
		for _, one := range all {
			if parent := family.Parent(one.app); one.setBy.Setting != "" && parent.IsRendered() {
				byParent[parent] = append(byParent[parent], one)
			} else {
				one.place()
			}
		}
		var mutex sync.Mutex
		all = nil
		snapshot.Each(r.loader, "following values", slices.Collect(maps.Keys(byParent)), func(parent *snapshot.App) {
			task := experimentTask{App: parent.App}
			for _, one := range byParent[parent] {
				task.Questions = append(task.Questions, experiment.HandoverOf(one.app, *one.setBy).Question())
			}
			answer, _ := worker.Ask(r.loader.Pool, task) // The child's own answer still holds.
			for i, one := range byParent[parent] {
				if len(answer.SetBy[i]) == 0 {
					one.place()
					continue
				}
				*one.setBy = answer.SetBy[i][0]
				mutex.Lock()
				all = append(all, answered{parent, one.setBy})
				mutex.Unlock()
			}
		})
	}
}

// place names the value's file as the report does. One that the Application holds itself gets its line there.
func (one answered) place() {
	setBy := one.setBy
	if setBy.File != "" {
		at := finding.Finding{File: setBy.File}
		place(one.app, &at)
		setBy.File = at.File
		return
	}
	at := experiment.Locator(one.app.Application())(experiment.HandoverOf(one.app, *setBy).Key)
	if at.Line > 0 && !experiment.IsPulled(at.File) {
		*setBy = finding.SetBy{Key: setBy.Key, File: at.File, Line: at.Line}
	}
}

// inquiry is a question about a field, and what takes its answer.
type inquiry struct {
	experiment.Question
	answer func([]finding.SetBy)
}

func into(setBy **finding.SetBy) func([]finding.SetBy) {
	return func(named []finding.SetBy) { *setBy = &named[0] }
}

// maxHidden bounds the hidden changes of one app whose values are sought.
const maxHidden = 20

// inquiries returns the questions that an app's findings and effects raise. A warning is not worth the renders in
// a quick check that is no plan, and no finding is that will not be listed.
func (r *run) inquiries(a *review.App) []inquiry {
	var all []inquiry
	tracesWarnings := r.lints(a) || r.IsPlan && !a.IsUnchanged()
	for i := range a.Findings {
		f := &a.Findings[i]
		isWorthIt := f.Severity == finding.Error && (!f.Existing || a.IsTouched) || tracesWarnings && !f.Existing
		if question, isRaised := experiment.QuestionOf(*f); isRaised && isWorthIt {
			all = append(all, inquiry{question, into(&f.SetBy)})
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
			all = append(all, inquiry{changeOf(experiment.Field{Object: effect.Object}), into(&effect.SetBy)})
		}
		for j := range effect.Reasons {
			reason := &effect.Reasons[j]
			field := experiment.Field{Object: reason.Object, Path: reason.At}
			all = append(all, inquiry{changeOf(field), into(&reason.SetBy)})
		}
	}
	most := len(all) + maxHidden
	for _, diff := range a.Diffs {
		for i, field := range diff.Fields {
			if r.IsPlan && field.Hidden && diff.Action == report.Change && len(all) < most {
				question := changeOf(experiment.Field{Object: diff.Object, Path: field.At})
				question.About = experiment.ItsHiddenChange
				all = append(all, inquiry{question, func(named []finding.SetBy) { diff.Fields[i].ChangedBy = named }})
			}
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
