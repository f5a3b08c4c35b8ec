package apply

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// WaveAnnotation holds an object's wave.
const WaveAnnotation = "argocd.argoproj.io/sync-wave"

// Phase is a part of a sync.
type Phase int

// The phases, in their order. SyncFail runs only after a failure.
const (
	PreSync Phase = iota
	Sync
	PostSync
	SyncFail
)

func (p Phase) String() string { return [...]string{"PreSync", "Sync", "PostSync", "SyncFail"}[p] }

// Step is when a sync applies an object. The next step starts once all objects of this one are healthy.
type Step struct {
	Phase Phase
	Wave  int
}

func (s Step) String() string { return fmt.Sprintf("wave %d of %s", s.Wave, s.Phase) }

// Before tells whether the step ends before another one starts.
func (s Step) Before(other Step) bool {
	return cmp.Or(cmp.Compare(s.Phase, other.Phase), cmp.Compare(s.Wave, other.Wave)) < 0
}

// FirstStep returns the first step that applies an object. It reports false if no sync applies it.
//
// Argo CD moves a Namespace or a CRD up to the first object that needs it, so those two may come earlier.
func FirstStep(object manifest.Object) (Step, bool) {
	phases := phasesOf(object)
	if len(phases) == 0 {
		return Step{}, false
	}
	wave, err := strconv.Atoi(object.Text("metadata", "annotations", WaveAnnotation))
	if err != nil {
		// Helm's weight counts for any object. One that is no number is 0.
		wave, _ = strconv.Atoi(object.Text("metadata", "annotations", "helm.sh/hook-weight"))
	}
	return Step{phases[0], wave}, true
}

// phasesOf returns the phases that apply an object, in order.
func phasesOf(object manifest.Object) []Phase {
	if !IsHook(object) {
		return []Phase{Sync}
	}
	phases := slices.DeleteFunc([]Phase{PreSync, Sync, PostSync, SyncFail}, func(phase Phase) bool {
		return !listsAny(object, HookAnnotation, phase.String())
	})
	// Argo CD's annotation wins over Helm's.
	if len(phases) > 0 || listsAny(object, HookAnnotation, "Skip") {
		return phases
	}
	if listsAny(object, helmHook, "pre-install", "pre-upgrade") {
		phases = append(phases, PreSync)
	}
	if listsAny(object, helmHook, "post-install", "post-upgrade") {
		phases = append(phases, PostSync)
	}
	return phases
}
