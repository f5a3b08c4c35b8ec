package check

import "github.com/argocdcmp/argocd-cmp/internal/review/worker"

// experiment looks for unstable output and unused values in the apps that are new or changed.
func (r *run) experiment(entries []*entry) {
	if r.Quick {
		return
	}
	isWorthTrying := func(e *entry) bool {
		return e.selected && e.now.isRendered() && e.now.isSound() && !e.isUnchanged()
	}
	each(r, "trying values", those(entries, isWorthTrying), func(e *entry) {
		answer := r.pool.Ask(worker.Experiment{App: e.now.app})
		e.found.Add(answer.Inspection)
		if answer.Failure != nil {
			e.warn(incomplete("not searched for unused values and unstable output", answer.Failure.String()))
		}
	})
}
