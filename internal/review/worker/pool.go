package worker

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

// Pool starts workers as they are needed, and keeps them from task to task. It is safe for concurrent use, and runs
// as many workers as it has callers at one time.
type Pool struct {
	ctx     context.Context
	command []string

	mutex   sync.Mutex
	idle    []*process
	scratch string
}

type process struct {
	*exec.Cmd
	tasks   *gob.Encoder
	answers *gob.Decoder
	stderr  bytes.Buffer
	// holds names the render that the worker keeps for locating.
	holds int64
}

// NewPool takes the command line of a process that calls Serve. When ctx ends, the workers are killed.
func NewPool(ctx context.Context, command []string) *Pool {
	registerTasks()
	return &Pool{ctx: ctx, command: command}
}

// Scratch returns a directory that lasts as long as the pool. The workers keep their temporary files in it.
// If this process is killed, they remove it.
func (p *Pool) Scratch() (string, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.scratch != "" {
		return p.scratch, nil
	}
	dir, err := os.MkdirTemp("", "cmp-check-")
	if err == nil {
		p.scratch, err = workspace.Physical(dir)
	}
	return p.scratch, err
}

// Ask runs a task. If the worker dies, the answer has a Failure that says why.
func (p *Pool) Ask(task Task) Answer {
	worker, err := p.take(task)
	if err != nil {
		return Answer{Failure: &Failure{Reason: "no process could be started for the render: " + err.Error()}}
	}
	var answer Answer
	if err = worker.tasks.Encode(&task); err == nil {
		err = worker.answers.Decode(&answer)
	}
	switch {
	case err != nil:
		// The system or Go's runtime ended it, and neither can give an answer.
		status := worker.stop()
		last, _, _ := strings.Cut(worker.stderr.String(), "\n")
		return Answer{Failure: &Failure{Reason: "the render ended: " + cmp.Or(last, status)}}
	case answer.Ended:
		worker.stop()
	default:
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.idle = append(p.idle, worker)
	}
	return answer
}

// take prefers the worker that holds the render which a locate is about.
func (p *Pool) take(task Task) (worker *process, err error) {
	wanted, isLocate := task.(locate)
	p.mutex.Lock()
	if len(p.idle) > 0 {
		i := slices.IndexFunc(p.idle, func(idle *process) bool { return isLocate && idle.holds == wanted.Render })
		if i < 0 {
			i = len(p.idle) - 1
		}
		worker = p.idle[i]
		p.idle = slices.Delete(p.idle, i, i+1)
	}
	p.mutex.Unlock()
	if worker == nil {
		worker, err = p.start()
	}
	if err == nil && isLocate {
		worker.holds = wanted.Render
	}
	return worker, err
}

func (p *Pool) start() (*process, error) {
	scratch, err := p.Scratch()
	if err != nil {
		return nil, err
	}
	worker := &process{Cmd: exec.CommandContext(p.ctx, p.command[0], p.command[1:]...)}
	worker.Env, worker.Stderr = append(os.Environ(), "TMPDIR="+scratch), &worker.stderr
	stdin, err := worker.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := worker.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := worker.Start(); err != nil {
		return nil, err
	}
	worker.tasks, worker.answers = gob.NewEncoder(stdin), gob.NewDecoder(stdout)
	_ = worker.tasks.Encode(scratch) // the first task finds out if the worker is dead
	return worker, nil
}

// stop ends the worker, and tells how it ended.
func (w *process) stop() string {
	_ = w.Process.Kill() // it may have ended already
	_ = w.Wait()
	return w.ProcessState.String()
}

// Close ends the workers and removes the scratch directory. No task may be under way.
func (p *Pool) Close() {
	for _, worker := range p.idle {
		worker.stop()
	}
	if p.scratch != "" {
		os.RemoveAll(p.scratch)
	}
}
