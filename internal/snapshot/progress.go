package snapshot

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

// Each does one phase's work on all cores.
func Each[Item any](l *Loader, phase string, items []Item, work func(Item)) {
	l.progress.expect(phase, len(items))
	_, err := parallel.Map(items, func(item Item) (none struct{}, _ error) {
		defer l.progress.finishOne()
		work(item)
		return none, nil
	})
	if err != nil {
		// The work has panicked, and an app that was left out must not pass.
		panic(err)
	}
}
