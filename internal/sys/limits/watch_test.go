package limits

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"strings"
	"testing"
	"text/template"
	"time"
)

var held [][]byte

func filled(size int) []byte { return bytes.Repeat([]byte{1}, size) }

//go:noinline
func recurse(depth int) int {
	var frame [256]int
	if frame[depth%256] = depth; depth == 0 {
		return 0
	}
	return recurse(depth-1) + frame[depth%255]
}

func TestWatch(t *testing.T) {
	const tooDeep = "recursion went too deep during ytt; look for a function or template that calls itself without end\n"
	for name, c := range map[string]struct {
		limits Limits
		work   func()
		want   string
	}{
		"time": {Limits{Timeout: 50 * time.Millisecond}, func() { time.Sleep(time.Minute) }, "timed out after 50ms during ytt; the limit is CMP_TIMEOUT\n"},
		"memory": {Limits{Memory: 64 << 20}, func() {
			for range 256 {
				held = append(held, filled(1<<20))
			}
			time.Sleep(time.Minute)
		}, "ran out of memory (64 MiB) during ytt; the limit is CMP_MAX_MEMORY\n"},
		"garbage": {Limits{Memory: 64 << 20}, func() {
			held = make([][]byte, 40)
			for i := range 2000 {
				held[i%len(held)] = filled(1 << 20)
			}
		}, ""},
		"endless recursion": {Limits{}, func() { recurse(1 << 30) }, tooDeep},
		"deep recursion": {Limits{}, func() {
			recurse(10_000)
			time.Sleep(5 * tick)
		}, ""},
		"template": {Limits{}, func() {
			var self *template.Template
			self = template.Must(template.New("").Funcs(template.FuncMap{
				"tpl": func() (string, error) { return "", self.Execute(new(strings.Builder), nil) },
			}).Parse("{{ tpl }}"))
			_ = self.Execute(new(strings.Builder), nil)
		}, tooDeep},
	} {
		t.Run(name, func(t *testing.T) {
			if os.Getenv("LIMITS_TEST_CHILD") != "" {
				stop := Watch(c.limits, func() string { return "ytt" }, func(err error) {
					fmt.Fprintln(os.Stderr, err)
					os.Exit(3)
				})
				c.work()
				stop()
				return
			}
			var stderr strings.Builder
			child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
			child.Env, child.Stderr = append(os.Environ(), "LIMITS_TEST_CHILD=1"), &stderr
			if err := child.Run(); stderr.String() != c.want || (err == nil) != (c.want == "") {
				t.Errorf("got %v and %.300q, want %q", err, stderr.String(), c.want)
			}
		})
	}
}

func TestOnlyTimeIsWatchedInTheQueue(t *testing.T) {
	dir := t.TempDir()
	release := acquire(t, dir, 1)
	before, through := queued.Load(), make(chan func())
	go func() { through <- acquire(t, dir, 1) }()
	for queued.Load() == before {
		time.Sleep(time.Millisecond)
	}
	refusals := make(chan error, 1)
	watch := func(l Limits) func() {
		return Watch(l, func() string { return "the wait" }, func(err error) { refusals <- err })
	}
	// Any process is above this memory limit.
	stop := watch(Limits{Timeout: 20 * tick, Memory: 1})
	if err := <-refusals; !strings.Contains(err.Error(), "timed out") {
		t.Errorf("in the queue: %v", err)
	}
	stop()

	defer watch(Limits{Timeout: time.Minute, Memory: 1})()
	time.Sleep(3 * tick)
	release()
	defer (<-through)()
	if err := <-refusals; !strings.Contains(err.Error(), "out of memory") {
		t.Errorf("after the queue: %v", err)
	}
}

func TestWatchStartsAgainAfterStop(t *testing.T) {
	before := debug.SetMemoryLimit(-1)
	refusals := make(chan error, 10)
	refuse := func(err error) { refusals <- err }
	Watch(Limits{Timeout: 200 * time.Millisecond, Memory: 1 << 30}, func() string { return "first" }, refuse)()
	if after := debug.SetMemoryLimit(-1); after != before {
		t.Errorf("the soft limit stayed at %d", after)
	}
	stop := Watch(Limits{Timeout: 300 * time.Millisecond}, func() string { return "second" }, refuse)
	err := <-refusals
	stop()
	stop()
	if !strings.Contains(err.Error(), "during second") || len(refusals) > 0 {
		t.Errorf("got %v and %d more", err, len(refusals))
	}
}
