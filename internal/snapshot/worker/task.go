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
	"reflect"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
)

// Task is what a worker is asked. It and its answer are plain data.
type Task[Answer any] interface {
	// Run fills in the answer as far as it gets.
	Run(ctx context.Context, s *Session, answer *Answer) error
}

// outcome comes before each answer.
type outcome struct {
	Failure *finding.Failure
	// Ended tells that no answer follows and that the worker exits, because the task exceeded a limit.
	Ended bool
}

// job runs a task that has been read, and returns what sends its answer.
type job func(context.Context, *Session) (send func(*gob.Encoder) error, err error)

// readers holds, for the name of each type of task, what reads one.
var readers = map[string]func(*gob.Decoder) (job, error){}

// Register makes a type of task known. Both ends must call it, so it belongs in an init function.
func Register[T Task[Answer], Answer any]() {
	readers[reflect.TypeFor[T]().String()] = func(in *gob.Decoder) (job, error) {
		var task T
		return func(ctx context.Context, s *Session) (func(*gob.Encoder) error, error) {
			var answer Answer
			err := guarded(func() error { return task.Run(ctx, s, &answer) })
			return func(out *gob.Encoder) error { return out.Encode(&answer) }, err
		}, in.Decode(&task)
	}
}

func guarded(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = &finding.Failure{Reason: fmt.Sprint("internal error: ", cause), Cause: finding.Unavailable}
		}
	}()
	return work()
}

// Ask runs a task. If the worker dies, the failure says why.
func Ask[Answer any](p *Pool, task Task[Answer]) (answer Answer, failure *finding.Failure) {
	wanted, _ := any(task).(locate)
	worker, err := p.take(wanted.Serial)
	if err != nil {
		return answer, p.lose("no process could be started for the render: " + err.Error())
	}
	var result outcome
	if err = errors.Join(worker.tasks.Encode(reflect.TypeOf(task).String()), worker.tasks.Encode(task)); err == nil {
		err = worker.answers.Decode(&result)
	}
	if err == nil && !result.Ended {
		err = worker.answers.Decode(&answer)
	}
	switch {
	case err != nil:
		// The system or Go's runtime ended it, and neither can give an answer.
		status := worker.stop()
		last, _, _ := strings.Cut(worker.stderr.String(), "\n")
		var none Answer
		return none, p.lose("the render ended: " + cmp.Or(last, status))
	case result.Ended:
		worker.stop()
	default:
		p.release(worker)
	}
	return answer, result.Failure
}
