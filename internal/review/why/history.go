package why

import (
	"reflect"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/engine/probe"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/review/experiment"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Touch is a patch, an overlay or a transformer that changed a field.
type Touch struct {
	// By is "overlay" for ytt, or else the kustomization's field, such as patches or images.
	By string `json:"by"`
	Place
}

// state is an object as it is after some of the steps.
type state struct {
	// isKnown is false if the app does not render without the other steps.
	isKnown bool
	// object is nil if a later step makes it.
	object *manifest.Object
	data   any
}

// replay finds the steps that change a field, by rendering with the later steps left out.
type replay struct {
	subject *experiment.Subject
	index   int
	path    manifest.Path
	steps   []step
}

// history returns the template's line for a field of one of the subject's objects, and what changed it since.
func history(subject *experiment.Subject, index int, path manifest.Path) (Place, []Touch) {
	r := replay{subject, index, path, stepsOf(subject.Seen)}
	last := r.stateOf(&subject.Objects[index])
	first := last
	if len(r.steps) > 0 {
		first = r.after(0)
	}
	origin := last.object.Origin
	if first.object != nil {
		origin = first.object.Origin
	}
	return Place(origin.Locate(path)), append([]Touch{}, r.between(0, len(r.steps), first, last)...)
}

// between halves a run of steps for as long as the field differs at its two ends.
func (r replay) between(from, to int, before, after state) []Touch {
	bothKnown := before.isKnown && after.isKnown
	switch {
	case bothKnown && reflect.DeepEqual(before.data, after.data), !before.isKnown && !after.isKnown:
		return nil
	case to-from > 1:
		half := (from + to) / 2
		middle := r.after(half)
		return slices.Concat(r.between(from, half, before, middle), r.between(half, to, middle, after))
	case !bothKnown:
		return nil
	}
	touch := r.steps[from].Touch
	// A patch or an overlay becomes the field's origin, and that has the very line.
	if before.object != nil && after.object != nil {
		if at := after.object.Origin.Locate(r.path); at.Line > 0 && at != before.object.Origin.Locate(r.path) {
			touch.Place = Place(at)
		}
	}
	return []Touch{touch}
}

// after renders with only the first steps.
func (r replay) after(count int) state {
	p := probe.Probe{Written: map[string][]byte{}, Edited: probe.Edits{}}
	for _, step := range slices.Backward(r.steps[count:]) {
		step.leaveOut(&p)
	}
	again, err := r.subject.Again(p)
	if err != nil {
		return state{}
	}
	partner := manifest.Pair(r.subject.Objects, again.Objects)[r.index]
	if partner < 0 {
		return state{isKnown: true}
	}
	return r.stateOf(&again.Objects[partner])
}

func (r replay) stateOf(object *manifest.Object) state {
	return state{isKnown: true, object: object, data: tree.At(object.Data, r.path)}
}
