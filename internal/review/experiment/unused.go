// Package experiment finds, by rendering again, what no schema can: values without effect, and output that changes
// by itself.
package experiment

import (
	"slices"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

// Render renders an app repeatably, with some values replaced.
type Render func([]render.Override) ([]manifest.Object, error)

// Unused reports the supplied values that baseline, a repeatable render, does not depend on.
func Unused(baseline render.Result, again Render) []validate.Finding {
	var open []candidate
	unused := map[*render.Values]map[string]bool{}
	for i := range baseline.Values {
		reader := &baseline.Values[i]
		unused[reader] = map[string]bool{}
		for _, l := range leavesOf(reader, nil, reader.Supplied) {
			open = append(open, candidate{l})
		}
	}
	before := newOutput(baseline.Objects)
	// Each pass goes one list deeper, into the lists that have an effect.
	for len(open) > 0 {
		idle := idleAmong(open, before, again)
		var inner []candidate
		for i, c := range open {
			if !slices.Contains(idle, i) {
				inner = append(inner, c.itemKeys()...)
				continue
			}
			for _, l := range c {
				unused[l.reader][l.path.String()] = !l.isDefault()
			}
		}
		open = inner
	}
	var findings []validate.Finding
	for i := range baseline.Values {
		r := reporter{Values: &baseline.Values[i], unused: unused[&baseline.Values[i]]}
		findings = append(findings, r.within(nil, r.Supplied)...)
	}
	return findings
}

// idleAmong returns the positions of the candidates for which neither altering nor taking back makes a difference:
// a template may ask only whether a value is set.
func idleAmong(candidates []candidate, before output, again Render) []int {
	open := make([]int, len(candidates))
	for i := range open {
		open[i] = i
	}
	for _, change := range []func(leaf) render.Override{leaf.altered, leaf.takenBack} {
		open = withoutEffect(open, func(changed []int) effect {
			var leaves []leaf
			for _, i := range changed {
				leaves = append(leaves, candidates[i]...)
			}
			objects, err := again(overrides(leaves, change))
			if err != nil {
				return effect{failed: true, differs: true}
			}
			return before.compare(objects)
		})
	}
	return open
}
