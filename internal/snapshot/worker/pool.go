package worker

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/fetch"
)

// Pool starts workers as they are needed, and keeps them from task to task. It is safe for concurrent use, and runs
// as many workers as it has callers at one time.
type Pool struct {
	ctx     context.Context
	command []string
	run     setup

	mutex sync.Mutex
	idle  []*process
	lost  *finding.Failure
}

// setup is what all workers of a run share.
type setup struct {
	Now time.Time
	// Network has the run's Store, which holds all temporary files. If the pool's process is killed, the workers
	// remove it.
	Network fetch.Config
}

type process struct {
	*exec.Cmd
	tasks   *gob.Encoder
	answers *gob.Decoder
	stderr  bytes.Buffer
	// holds names the objects that the worker keeps for locating.
	holds int64
}

// NewPool takes the command line of a process that calls Serve, and a network with a Store. When ctx ends, the
// workers are killed.
func NewPool(ctx context.Context, command []string, network fetch.Config) *Pool {
	return &Pool{ctx: ctx, command: command, run: setup{Now: time.Now(), Network: network}}
}

// take prefers the worker that holds some objects, unless their serial number is 0.
func (p *Pool) take(serial int64) (worker *process, err error) {
	p.mutex.Lock()
	if len(p.idle) > 0 {
		i := slices.IndexFunc(p.idle, func(idle *process) bool { return serial != 0 && idle.holds == serial })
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
	if err == nil && serial != 0 {
		worker.holds = serial
	}
	return worker, err
}

// Lost tells how the first worker that gave no answer ended. It is nil if all have answered.
func (p *Pool) Lost() *finding.Failure { return p.lost }

func (p *Pool) lose(reason string) *finding.Failure {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.lost = cmp.Or(p.lost, &finding.Failure{Reason: reason, Cause: finding.Unavailable})
	return &finding.Failure{Reason: reason, Cause: finding.Unavailable}
}

func (p *Pool) release(worker *process) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.idle = append(p.idle, worker)
}

func (p *Pool) start() (*process, error) {
	worker := &process{Cmd: exec.CommandContext(p.ctx, p.command[0], p.command[1:]...)}
	worker.Env, worker.Stderr = append(os.Environ(), "TMPDIR="+p.run.Network.Store), &worker.stderr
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
	_ = worker.tasks.Encode(p.run) // The first task finds out if the worker is dead.
	return worker, nil
}

// stop ends the worker, and tells how it ended.
func (w *process) stop() string {
	_ = w.Process.Kill() // It may have ended already.
	_ = w.Wait()
	return w.ProcessState.String()
}

// Close ends the workers. No task may be under way.
func (p *Pool) Close() {
	for _, worker := range p.idle {
		worker.stop()
	}
	p.idle = nil
}
