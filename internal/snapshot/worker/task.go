// Package worker runs tasks in processes of their own, under the operator's limits. The libraries keep global state
// and cannot be interrupted, so there is a process for each core, of which any may die without harm to the rest.
//
// A [Pool] starts the processes, and each of them runs [Serve]. The packages that need a task define it.
package worker

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
)

// Task is what a worker is asked. It and its answer are plain data.
type Task[Answer any] interface {
	// Run fills in the answer as far as it gets.
	Run(ctx context.Context, s *Session, answer *Answer) error
}

// Register makes a type of task known. Both ends must call it, so it belongs in an init function.
func Register[T Task[Answer], Answer any]() {
	gob.Register(*new(T))
	gob.Register(requestFor[Answer]{})
}

// request is a task of any type, as a worker reads it. run returns its reply.
type request interface {
	run(ctx context.Context, s *Session) any
}

type requestFor[Answer any] struct{ Task Task[Answer] }

type reply[Answer any] struct {
	Answer  Answer
	Failure *finding.Failure
	// Limit comes alone. It tells that the task exceeded one, and that the worker exits.
	Limit *finding.Failure
}

func (r requestFor[Answer]) run(ctx context.Context, s *Session) (sent any) {
	result := &reply[Answer]{}
	defer func() {
		if cause := recover(); cause != nil {
			result.Failure = &finding.Failure{Reason: fmt.Sprint("internal error: ", cause), Cause: finding.Unavailable}
		}
		sent = result
	}()
	if err := r.Task.Run(ctx, s, &result.Answer); errors.As(err, new(pipeline.RenderError)) {
		result.Failure = finding.FailureOf(err, finding.Broken)
	} else if err != nil {
		result.Failure = finding.FailureOf(err, finding.Malformed)
	}
	return result
}

// Ask runs a task. If the worker dies, the failure says why.
func Ask[Answer any](p *Pool, task Task[Answer]) (answer Answer, failure *finding.Failure) {
	wanted, _ := any(task).(locate)
	worker, err := p.take(wanted.Serial)
	if err != nil {
		return answer, p.lose("no process could be started for the render: " + err.Error())
	}
	var result reply[Answer]
	if err = worker.tasks.Encode(new(request(requestFor[Answer]{task}))); err == nil {
		err = worker.answers.Decode(&result)
	}
	switch {
	case err != nil:
		// The system or Go's runtime ended it, and neither can give an answer.
		status := worker.stop()
		last, _, _ := strings.Cut(worker.stderr.String(), "\n")
		return answer, p.lose("the render ended: " + cmp.Or(last, status))
	case result.Limit != nil:
		worker.stop()
		return answer, result.Limit
	}
	p.release(worker)
	return result.Answer, result.Failure
}
