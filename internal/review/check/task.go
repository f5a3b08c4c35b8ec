package check

import (
	"cmp"
	"errors"

	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

type kind int

const (
	// judge renders and validates.
	judge kind = iota
	// tryValues looks for unstable output and unused values.
	tryValues
	// compare judges the change from Before. Either app may have no sources.
	compare
)

// Task is what a worker is asked.
type Task struct {
	Kind        kind
	App, Before pipeline.App
}

// Answer is what a worker found.
type Answer struct {
	Summary  validate.Summary
	Findings []validate.Finding
	Failed   bool
	Fault    Fault
	// Uses holds the absolute directories that served the app.
	Uses    []string
	Changes *report.Changes
}

func (a *Answer) add(more Answer) {
	a.Summary, a.Findings, a.Uses = a.Summary.Plus(more.Summary), append(a.Findings, more.Findings...), append(a.Uses, more.Uses...)
	a.Failed, a.Fault, a.Changes = a.Failed || more.Failed, max(a.Fault, more.Fault), cmp.Or(more.Changes, a.Changes)
}

const (
	codeIncomplete = "check-incomplete"
	notCompared    = "not compared with the base"
)

// failure is the answer to a task that ended in an error. Only the first render can fail an app: a change that
// mends a broken base must be able to pass.
func (t Task) failure(err error) Answer {
	switch t.Kind {
	case tryValues:
		return Answer{Findings: []validate.Finding{incomplete("not searched for unused values and unstable output", err)}}
	case compare:
		return Answer{Findings: []validate.Finding{incomplete(notCompared, err)}}
	}
	return failure(err)
}

func failure(err error) Answer {
	finding := validate.Finding{Severity: validate.Error, Code: validate.RenderFailed, Message: err.Error()}
	if placed := (*manifest.Error)(nil); errors.As(err, &placed) {
		finding.File, finding.Line, finding.Message = placed.File, placed.Line, placed.Reason
	}
	answer := Answer{Findings: []validate.Finding{finding}, Failed: true, Fault: BadSetting}
	if errors.As(err, new(pipeline.RenderError)) {
		answer.Fault = NotRendered
	}
	return answer
}

func incomplete(what string, why error) validate.Finding {
	return validate.Finding{Severity: validate.Warning, Code: codeIncomplete, Message: what + ": " + why.Error()}
}
