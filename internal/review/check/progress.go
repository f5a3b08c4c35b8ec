package check

import (
	"sync"

	"github.com/argocdcmp/argocd-cmp/internal/sys/parallel"
)

// progress counts the tasks of a phase. It is safe for concurrent use.
type progress struct {
	tell func(phase string, done, total int)

	mutex       sync.Mutex
	phase       string
	done, total int
}

// expect adds tasks to a phase, which begins if another was under way.
func (p *progress) expect(phase string, tasks int) {
	if p.phase != phase {
		p.phase, p.done, p.total = phase, 0, 0
	}
	p.total += tasks
}

func (p *progress) finishOne() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.done++; p.tell != nil {
		p.tell(p.phase, p.done, p.total)
	}
}

// each does one phase's work on all cores.
func each[Item any](r *run, phase string, items []Item, work func(Item)) {
	r.progress.expect(phase, len(items))
	_, err := parallel.Map(items, func(item Item) (none struct{}, _ error) {
		defer r.progress.finishOne()
		work(item)
		return none, nil
	})
	if err != nil {
		// The work has panicked, and an app that was left out must not pass.
		panic(err)
	}
}

// those returns the items that pass a test, in a list of their own.
func those[Item any](items []Item, test func(Item) bool) []Item {
	var passed []Item
	for _, item := range items {
		if test(item) {
			passed = append(passed, item)
		}
	}
	return passed
}
