package worker

import (
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline/settings"
	"github.com/argocdcmp/argocd-cmp/internal/sys/limits"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
)

// Serve answers tasks. It returns when a task exceeds a limit, or when in ends because the pool's process is gone.
// A task may still be running then, so the caller must exit.
func Serve(ctx context.Context, in io.Reader, out io.Writer, operator settings.Operator) error {
	registerTasks()
	tasks := gob.NewDecoder(in)
	var scratch string
	if err := tasks.Decode(&scratch); err != nil {
		return err
	}
	s := &server{operator: operator, answers: gob.NewEncoder(out), ended: make(chan error, 1)}
	go func() {
		for {
			var task Task
			if err := tasks.Decode(&task); err != nil {
				os.RemoveAll(scratch)
				s.ended <- err
				return
			}
			// The pool sends the next task only after this one's answer, so the wait for it watches the pipe.
			go s.do(ctx, task)
		}
	}()
	return <-s.ended
}

type server struct {
	operator settings.Operator
	ended    chan error
	// sending is held for ever once the last answer is out.
	sending sync.Mutex
	answers *gob.Encoder
	// held is the render that the last locate was about.
	held heldRender
}

func (s *server) do(ctx context.Context, task Task) {
	var answer Answer
	session := s.newSession()
	if err := session.guarded(ctx, task, &answer); err != nil {
		answer.Failure = FailureOf(err)
	}
	if session != s.held.session {
		session.Renderer.Close()
	}
	s.sending.Lock()
	defer s.sending.Unlock()
	if err := s.answers.Encode(answer); err != nil {
		s.ended <- err
	}
}

// refuse answers for a task that has exceeded a limit.
func (s *server) refuse(reason error) {
	s.sending.Lock()
	s.ended <- s.answers.Encode(Answer{Failure: FailureOf(pipeline.RenderError{Err: reason}), Ended: true})
}

// session is the renders of one task.
type session struct {
	pipeline.Runner
	server *server
	stages *pipeline.Stages
}

func (s *server) newSession() *session {
	stages := &pipeline.Stages{}
	runner := pipeline.Runner{
		Renderer: render.New(s.operator.Network), Validation: s.operator.Validation, Stage: stages.Begin,
	}
	runner.Renderer.UseStandIns()
	// Only a Judge needs to know, and it tells the other tasks' callers.
	runner.SkipHidden = true
	runner.Budget.Time = pipeline.LocatingTime(s.operator.Limits.Timeout)
	return &session{Runner: runner, server: s, stages: stages}
}

func (s *session) guarded(ctx context.Context, task Task, answer *Answer) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = pipeline.RenderError{Err: fmt.Errorf("internal error: %v", cause)}
		}
	}()
	return task.run(ctx, s, answer)
}

// watch applies the operator's limits until stop is called. They hold for each render, and not for a task's sum.
func (s *session) watch() (stop func()) {
	return limits.Watch(s.server.operator.Limits, s.stages.Current, s.server.refuse)
}

func (s *session) render(ctx context.Context, request render.Request) (render.Result, error) {
	defer s.watch()()
	request.Stage = s.Stage
	return s.Renderer.Render(ctx, request)
}
