package check

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"io"
	"os/exec"
	"runtime"
	"strings"
	"sync"

	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/sys/parallel"
)

// pool starts workers as they are needed, and keeps them from task to task.
type pool struct {
	ctx      context.Context
	command  []string
	progress func(phase string, done, total int)
	idle     chan *worker
}

type worker struct {
	*exec.Cmd
	stdin   io.Closer
	tasks   *gob.Encoder
	answers *gob.Decoder
	stderr  bytes.Buffer
}

func newPool(ctx context.Context, command []string, progress func(string, int, int)) *pool {
	return &pool{ctx: ctx, command: command, progress: progress, idle: make(chan *worker, runtime.GOMAXPROCS(0))}
}

// each runs a task for every entry that is still sound, and adds the answer to it. plan may return nil.
func (p *pool) each(phase string, entries []*entry, plan func(*entry) *Task) {
	var mu sync.Mutex
	done := 0
	_, _ = parallel.Map(entries, func(e *entry) (none struct{}, _ error) {
		if e.Fault == NoFault && (e.app.Sources != nil || e.gone) {
			if task := plan(e); task != nil {
				answer, err := p.ask(*task)
				if err != nil {
					answer = task.failure(pipeline.RenderError{Err: err})
				}
				e.add(answer)
			}
		}
		mu.Lock()
		defer mu.Unlock()
		done++
		p.progress(phase, done, len(entries))
		return none, nil
	})
}

func (p *pool) ask(task Task) (answer Answer, err error) {
	var w *worker
	select {
	case w = <-p.idle:
	default:
		if w, err = p.start(); err != nil {
			return answer, err
		}
	}
	if err = w.tasks.Encode(task); err == nil {
		err = w.answers.Decode(&answer)
	}
	if err != nil {
		// A worker that reaches a limit says so and exits.
		err = cmp.Or(w.stop(), err)
		reason, _, _ := strings.Cut(w.stderr.String(), "\n")
		return answer, errors.New(cmp.Or(strings.TrimPrefix(reason, "render failed: "), "the render ended: "+err.Error()))
	}
	p.idle <- w
	return answer, nil
}

func (p *pool) start() (*worker, error) {
	w := &worker{Cmd: exec.CommandContext(p.ctx, p.command[0], p.command[1:]...)}
	w.Stderr = &w.stderr
	stdin, err := w.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := w.StdoutPipe()
	if err != nil {
		return nil, err
	}
	w.stdin, w.tasks, w.answers = stdin, gob.NewEncoder(stdin), gob.NewDecoder(stdout)
	return w, w.Start()
}

func (w *worker) stop() error {
	w.stdin.Close()
	return w.Wait()
}

func (p *pool) close() {
	close(p.idle)
	for w := range p.idle {
		// It has answered all that it was asked.
		_ = w.stop()
	}
}
