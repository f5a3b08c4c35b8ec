package clusterapi

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// size is how many machines a group has, as far as Git tells: between low and high. Without a count in Git, Cluster
// API starts with one machine, and anyone may scale the group from there.
type size struct {
	low, high          int
	autoscaled, absent bool
}

func exactly(count int) size { return size{low: count, high: count} }

// count returns nil unless the number of machines is certain.
func (s size) count() *int {
	if s.absent || s.low != s.high {
		return nil
	}
	return &s.low
}

// setSize reads the count in the block at a path, and the autoscaler's range in the metadata at another.
func (g *group) setSize(path manifest.Path, replicas *int32, metadata manifest.Path, annotations map[string]string) {
	g.sizeFields = []field{newField("replicas", g.member, path.Key("replicas"), replicas)}
	const lowKey, highKey = clusterv1.AutoscalerMinSizeAnnotation, clusterv1.AutoscalerMaxSizeAnnotation
	low, lowErr := strconv.Atoi(annotations[lowKey])
	high, highErr := strconv.Atoi(annotations[highKey])
	switch {
	case lowErr == nil && highErr == nil:
		g.size = size{low: low, high: high, autoscaled: true}
		g.sizeFields = append(g.sizeFields,
			newField("minimum", g.member, metadata.Key("annotations").Key(lowKey), low),
			newField("maximum", g.member, metadata.Key("annotations").Key(highKey), high))
	case replicas != nil:
		g.size = exactly(max(0, int(*replicas)))
	default:
		g.size = size{low: 1, high: 1, absent: true}
	}
}

// machines words a number of the group's machines, such as "5 machines of md-0".
func (g *group) machines(s size) string {
	number, noun := fmt.Sprintf("%d to %d ", s.low, s.high), "machines"
	switch {
	case s.absent:
		number = "the "
	case s.low == s.high:
		number = strconv.Itoa(s.low) + " "
		if s.low == 1 {
			noun = "machine"
		}
	}
	if g.name == "" {
		noun = "control plane " + noun
	}
	if g.title != "" {
		noun += " of " + g.title
	}
	return number + noun
}

// note says why there is no count, where the range in the summary does not.
func (s size) note() string {
	switch {
	case s.autoscaled:
		return "the autoscaler chooses the count"
	case s.absent:
		return "Git gives no count"
	}
	return ""
}

// resize returns what a change of a group's size does, and how many of the old machines stay.
func resize(old, g *group) (effects []kinds.Effect, staying size) {
	from, to := old.size, g.size
	oldCount, hadCount := tree.Int(old.sizeFields[0].value)
	count, hasCount := tree.Int(g.sizeFields[0].value)
	switch {
	case to.autoscaled && hasCount && (!hadCount || count != oldCount):
		// Argo CD applies a new count, and Cluster API keeps it whatever the autoscaler's range is.
		if to = exactly(max(0, count)); hadCount {
			from = exactly(max(0, oldCount))
		}
	case from == to:
		return nil, to
	case to.absent && from.count() != nil:
		// The webhook fills in its default for a count that is taken away.
		to = exactly(1)
	case to.autoscaled && from.count() != nil && !hasCount:
		// It keeps the count as far as the new range allows.
		to = exactly(min(max(from.low, to.low), to.high))
	}
	reasons := changed(old.sizeFields, g.sizeFields)
	add := func(action kinds.Action, verb string, s size) {
		effect := g.effect(action, verb, s, reasons)
		if s.absent {
			effect.Summary = strings.Replace(effect.Summary, " the ", " ", 1)
		}
		if s.count() == nil {
			effect.Note = notes(cmp.Or(from.note(), to.note()), g.hold)
		}
		effects = append(effects, effect)
	}
	// The live count lies somewhere in the old range, and the new one somewhere in the new range.
	if to.low > from.low || to.high > from.high {
		verb, s := difference("add", from, to)
		add(kinds.AddMachines, verb, s)
	}
	if to.low < from.low || to.high < from.high {
		verb, s := difference("delete", to, from)
		add(kinds.DeleteMachines, verb, s)
	}
	staying = size{low: min(from.low, to.low), high: min(from.high, to.high)}
	staying.absent = from.absent || to.absent
	staying.autoscaled = from.autoscaled || to.autoscaled
	return effects, staying
}

// difference words how many machines lie between a smaller size and a larger one.
func difference(verb string, smaller, larger size) (string, size) {
	if smaller.count() != nil && larger.count() != nil {
		return verb + "s", exactly(larger.low - smaller.low)
	}
	if larger.low > smaller.high && !smaller.absent && !larger.absent {
		return verb + "s", size{low: larger.low - smaller.high, high: larger.high - smaller.low}
	}
	return "may " + verb, size{absent: true}
}
