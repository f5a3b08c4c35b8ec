package clusterapi

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Size is how many machines a group has, as far as Git tells: the autoscaler's range if the group is Autoscaled, and
// otherwise the count twice. Without a count in Git, Cluster API starts with one machine, and anyone may scale the
// group from there.
type Size struct {
	Min, Max           int
	Autoscaled, absent bool
}

func exactly(count int) Size { return Size{Min: count, Max: count} }

// count returns nil unless the number of machines is certain.
func (s Size) count() *int {
	if s.absent || s.Min != s.Max {
		return nil
	}
	return &s.Min
}

// setSize reads the count, and the autoscaler's range in the annotations of a block, or else of the blocks after it.
func (g *Group) setSize(replicas tree.Node, blocks ...tree.Node) {
	end := func(label, key string) (field, int, error) {
		f := newField(label, g.Member, annotation(blocks[0], key))
		for _, block := range blocks {
			f.value = cmp.Or(f.value, annotation(block, key).Value)
		}
		count, err := strconv.Atoi(tree.Text(f.value))
		f.value = int64(count)
		return f, count, err
	}
	minimum, low, lowErr := end("minimum", clusterv1.AutoscalerMinSizeAnnotation)
	maximum, high, highErr := end("maximum", clusterv1.AutoscalerMaxSizeAnnotation)
	g.sizeFields = []field{newField("replicas", g.Member, replicas)}
	hasRange := lowErr == nil && highErr == nil && !g.ControlPlane
	if hasRange && low > high {
		g.sizeFaults = []finding.Finding{{
			Code: finding.NeverWorks, Path: maximum.path, Refusal: finding.Never,
			Message: fmt.Sprintf("is %d, below the minimum of %d, so the autoscaler refuses the group", high, low),
			Hint:    "raise the maximum, or lower the minimum",
		}}
	}
	switch count, hasCount := tree.Int(replicas.Value); {
	case hasRange && low <= high:
		g.Size = Size{Min: low, Max: high, Autoscaled: true}
		g.sizeFields = append(g.sizeFields, minimum, maximum)
	case hasCount:
		g.Size = exactly(max(0, count))
	default:
		g.Size = Size{Min: 1, Max: 1, absent: true}
	}
}

// CountAt returns where Member has the group's count, or the autoscaler's maximum. It is nil if Member is not valid.
func (g *Group) CountAt() manifest.Path {
	if g.unreadable {
		return nil
	}
	return g.sizeFields[len(g.sizeFields)-1].path
}

// machines words a number of the group's machines, such as "5 machines of md-0".
func (g *Group) machines(s Size) string {
	number, noun := fmt.Sprintf("%d to %d ", s.Min, s.Max), "machines"
	switch {
	case s.absent:
		number = "the "
	case s.Min == s.Max:
		number = strconv.Itoa(s.Min) + " "
		if s.Min == 1 {
			noun = "machine"
		}
	}
	if g.ControlPlane {
		noun = "control plane " + noun
	}
	if title := g.title(); title != "" {
		noun += " of " + title
	}
	return number + noun
}

// title is how a summary names the group. It is empty for a control plane that needs no name.
func (g *Group) title() string {
	isElsewhere := func(cluster *kinds.Member) bool { return cluster.App != g.Member.App }
	// A short name would not tell the groups of several clusters in one app apart.
	isShort := len(slices.DeleteFunc(slices.Clone(g.set.OfKind(coreGroup, clusterKind)), isElsewhere)) <= 1
	switch isObject := g.Member != g.cluster; {
	case g.ControlPlane && isShort:
		return ""
	case isObject && isShort:
		return strings.TrimPrefix(g.Name, g.Member.Text("spec", "clusterName")+"-")
	case isObject || g.ControlPlane:
		return g.Member.ID.Name
	case isShort:
		return g.Name
	}
	return g.Name + " in " + g.Member.ID.Name
}

// note says why there is no count, where the range in the summary does not.
func (s Size) note() string {
	switch {
	case s.Autoscaled:
		return "the autoscaler chooses the count"
	case s.absent:
		return "Git gives no count"
	}
	return ""
}

// resize returns what a change of a group's size does, and how many of the old machines stay.
func resize(old, g *Group) (effects []kinds.Effect, staying Size) {
	from, to := old.Size, g.Size
	oldCount, hadCount := tree.Int(old.sizeFields[0].value)
	count, hasCount := tree.Int(g.sizeFields[0].value)
	switch {
	case to.Autoscaled && hasCount && (!hadCount || count != oldCount):
		// Argo CD applies a new count, and Cluster API keeps it whatever the autoscaler's range is.
		if to = exactly(max(0, count)); hadCount {
			from = exactly(max(0, oldCount))
		}
	case from == to:
		return nil, to
	case to.absent && from.Autoscaled && !hadCount:
		// The count stays where the autoscaler has left it.
		return nil, from
	case to.absent && from.count() != nil:
		// The webhook fills in its default for a count that is taken away.
		to = exactly(1)
	case to.Autoscaled && from.count() != nil && !hasCount:
		// It keeps the count as far as the new range allows.
		to = exactly(min(max(from.Min, to.Min), to.Max))
	}
	reasons := changed(old.sizeFields, g.sizeFields)
	add := func(action kinds.Action, verb string, s Size) {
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
	if to.Min > from.Min || to.Max > from.Max {
		verb, s := difference("add", from, to)
		add(kinds.AddMachines, verb, s)
	}
	if to.Min < from.Min || to.Max < from.Max {
		verb, s := difference("delete", to, from)
		add(kinds.DeleteMachines, verb, s)
	}
	staying = Size{Min: min(from.Min, to.Min), Max: min(from.Max, to.Max)}
	staying.absent = from.absent || to.absent
	staying.Autoscaled = from.Autoscaled || to.Autoscaled
	return effects, staying
}

// difference words how many machines lie between a smaller size and a larger one.
func difference(verb string, smaller, larger Size) (string, Size) {
	if smaller.count() != nil && larger.count() != nil {
		return verb + "s", exactly(larger.Min - smaller.Min)
	}
	if larger.Min > smaller.Max && !smaller.absent && !larger.absent {
		return verb + "s", Size{Min: larger.Min - smaller.Max, Max: larger.Max - smaller.Min}
	}
	return "may " + verb, Size{absent: true}
}
