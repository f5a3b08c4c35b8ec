package limits

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

const (
	// maxStack is some ten thousand nested calls of a template function.
	maxStack = 64 << 20
	tick     = 10 * time.Millisecond
)

// Limits bound one render. Zero is no bound.
type Limits struct {
	Timeout time.Duration
	// Memory is in bytes.
	Memory int64
}

// Watch calls refuse, at most once and from another goroutine, when the render runs out of time or memory or recurses
// without end. The libraries cannot be interrupted, so refuse must end the process; it must not call stop. The function
// stage names what is running, and is called from that other goroutine too.
//
// Once stop has returned, refuse is neither running nor will it be called. Only one Watch may run at a time.
func Watch(l Limits, stage func() string, refuse func(error)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var once sync.Once
	var watchers sync.WaitGroup
	// Each check has a goroutine, because the one for memory waits for a collection.
	watch := func(every time.Duration, exceeded func() bool, what, advice string) {
		watchers.Go(func() {
			ticker := time.NewTicker(every)
			defer ticker.Stop()
			for {
				select {
				case <-ctx.Done():
					return
				case <-ticker.C:
				}
				if exceeded() {
					once.Do(func() { refuse(fmt.Errorf("%s during %s; %s", what, stage(), advice)) })
					return
				}
			}
		})
	}

	poll := func(exceeded func() bool, what, advice string) {
		watch(tick, func() bool {
			sleepWhileQueued(ctx)
			return exceeded()
		}, what, advice)
	}

	// Go's own overflow is fatal and prints a dump, so it is moved as far off as the runtime lets it.
	previousStack := debug.SetMaxStack(math.MaxInt32)
	poll(func() bool { return read(stackBytes) > maxStack },
		"recursion went too deep", "look for a function or template that calls itself without end")
	if l.Timeout > 0 {
		watch(l.Timeout, func() bool { return true }, fmt.Sprint("timed out after ", l.Timeout), "the limit is CMP_TIMEOUT")
	}
	previousMemory := debug.SetMemoryLimit(-1)
	if l.Memory > 0 {
		soft := l.Memory / 10 * 9
		debug.SetMemoryLimit(min(soft, previousMemory))
		poll(func() bool { return outOfMemory(l.Memory, soft) },
			fmt.Sprintf("ran out of memory (%d MiB)", l.Memory>>20), "the limit is CMP_MAX_MEMORY")
	}
	return sync.OnceFunc(func() {
		cancel()
		watchers.Wait()
		debug.SetMaxStack(previousStack)
		debug.SetMemoryLimit(previousMemory)
	})
}

// outOfMemory does not count garbage: the soft limit can be overshot, so it collects before it judges.
func outOfMemory(limit, soft int64) bool {
	if read(mappedBytes)-read(releasedBytes) <= limit {
		return false
	}
	runtime.GC()
	return read(liveBytes)+read(stackBytes) > soft
}

const (
	stackBytes    = "/memory/classes/heap/stacks:bytes"
	mappedBytes   = "/memory/classes/total:bytes"
	releasedBytes = "/memory/classes/heap/released:bytes"
	liveBytes     = "/gc/heap/live:bytes"
)

// read does not stop the world, as runtime.ReadMemStats would.
func read(name string) int64 {
	samples := []metrics.Sample{{Name: name}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64())
}
