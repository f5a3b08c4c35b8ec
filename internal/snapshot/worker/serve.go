package worker

import (
	"context"
	"encoding/gob"
	"io"
	"sync"

	"github.com/argocdcmp/argocd-cmp/internal/engine/helm"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/settings"
	"github.com/argocdcmp/argocd-cmp/internal/sys/limits"
	"github.com/argocdcmp/argocd-cmp/internal/sys/store"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
)

// Serve answers tasks. It returns when a task exceeds a limit, or when in ends because the pool's process is gone.
// A task may still be running then, so the caller must exit.
func Serve(ctx context.Context, in io.Reader, out io.Writer, operator settings.Operator) error {
	tasks := gob.NewDecoder(in)
	s := &server{operator: operator, answers: gob.NewEncoder(out), ended: make(chan error, 1)}
	if err := tasks.Decode(&s.run); err != nil {
		return err
	}
	s.operator.Connect(s.run.Network)
	go func() {
		for {
			var next request
			if err := tasks.Decode(&next); err != nil {
				store.Remove(s.run.Network.Store)
				s.ended <- err
				return
			}
			// The pool sends the next task only after this one's answer, so the wait for it watches the pipe.
			go s.do(ctx, next)
		}
	}()
	return <-s.ended
}

type server struct {
	operator settings.Operator
	run      setup
	ended    chan error

	// sending is held for ever once the last answer is out.
	sending sync.Mutex
	answers *gob.Encoder

	// held has the objects that the last locate was about.
	held held
}

func (s *server) do(ctx context.Context, task request) {
	session := s.newSession()
	result := task.run(ctx, session)
	if session != s.held.session {
		session.Close()
	}
	s.sending.Lock()
	defer s.sending.Unlock()
	if err := s.answers.Encode(result); err != nil {
		s.ended <- err
	}
}

// refuse answers for a task that has exceeded a limit. gob matches fields by name, so this reads as any reply.
func (s *server) refuse(reason error) {
	s.sending.Lock()
	s.ended <- s.answers.Encode(struct{ Limit *finding.Failure }{finding.FailureOf(reason, finding.Unavailable)})
}

// Session is the renders of one task. All sessions of a run have one clock and the same random values.
type Session struct {
	pipeline.Runner
	Stages *pipeline.Stages
	server *server
}

func (s *server) newSession() *Session {
	stages := &pipeline.Stages{}
	renderer := render.New(render.Options{
		Network: s.run.Network, StandIns: true, Stage: stages.Begin,
		Draws: &helm.Draws{Now: s.run.Now, Store: store.At(s.run.Network.Store)},
	})
	runner := pipeline.Runner{Renderer: renderer, Validation: s.operator.Validation}
	runner.Budget.Time = pipeline.LocatingTime(s.operator.Limits.Timeout)
	return &Session{Runner: runner, Stages: stages, server: s}
}

// Watch applies the operator's limits until stop is called. They hold for each render, and not for a task's sum.
func (s *Session) Watch() (stop func()) {
	return limits.Watch(s.server.operator.Limits, s.Stages.Current, s.server.refuse)
}
