// Package limits keeps one render from taking the sidecar down: it bounds how many run at once, and the time,
// memory and depth of recursion of each.
package limits

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
)

const slotPoll = 5 * time.Millisecond

// queued is closed when this process's latest wait for a slot ends.
var queued atomic.Pointer[chan struct{}]

// sleepWhileQueued spares a waiting process its polling. A hundred that poll take a core from those that render.
func sleepWhileQueued(ctx context.Context) {
	if ended := queued.Load(); ended != nil {
		select {
		case <-*ended:
		case <-ctx.Done():
		}
	}
}

// Acquire waits for one of the slots that all processes naming dir share. A slot is a locked file, which the kernel
// frees when its process dies. With no slots, or a dir that cannot be used, there is no bound. It fails only when ctx
// ends.
func Acquire(ctx context.Context, dir string, slots int) (release func(), err error) {
	if slots <= 0 || dir == "" || os.MkdirAll(dir, 0o700) != nil {
		return func() {}, nil // A render without a bound is better than none.
	}
	if release, ok := takeSlot(dir, slots); ok {
		return release, nil
	}
	// Only the waiter at the head of the queue polls. The rest sleep in the kernel and cost nothing.
	atHead, leave := make(chan struct{}), make(chan struct{})
	defer close(leave)
	queued.Store(&leave)
	go func() {
		queue := flock.New(filepath.Join(dir, "queue"))
		defer queue.Close()
		// Without a queue, every waiter polls.
		_ = queue.Lock()
		close(atHead)
		<-leave
	}()
	select {
	case <-atHead:
	case <-ctx.Done():
	}
	for ctx.Err() == nil {
		if release, ok := takeSlot(dir, slots); ok {
			return release, nil
		}
		time.Sleep(slotPoll)
	}
	return nil, fmt.Errorf("all %d render slots (CMP_PARALLELISM) stayed busy: %w", slots, context.Cause(ctx))
}

// takeSlot reports false if it is worth waiting: no slot is free, and at least one is held by another.
func takeSlot(dir string, slots int) (release func(), ok bool) {
	busy := false
	for i := range slots {
		slot := flock.New(filepath.Join(dir, fmt.Sprint("slot-", i)))
		taken, err := slot.TryLock()
		if taken {
			return func() { slot.Close() }, true
		}
		busy = busy || err == nil
	}
	return func() {}, !busy
}
