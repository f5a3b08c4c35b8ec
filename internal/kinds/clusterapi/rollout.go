package clusterapi

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// causes sorts the differences between two revisions of a group by what Cluster API does about them.
type causes struct {
	// replacing outdate every machine, and later reach only the machines that are made from now on.
	replacing, later []kinds.Reason
	// doubtful may do either, for the reason in unknown.
	doubtful []kinds.Reason
	unknown  string
}

// rollout returns what a change does to the machines of a group that stay.
func rollout(old, g *Group, staying Size) []kinds.Effect {
	c := causes{replacing: changed(old.fields, g.fields), unknown: cmp.Or(g.unknown, old.unknown)}
	var kubeadm kubeadmChange
	if c.unknown != "" {
		c.doubtful = changed(old.inputs, g.inputs)
	} else {
		for i, t := range g.templates {
			c.addTemplate(old.templates[i], t)
		}
		kubeadm = compareKubeadm(old.kubeadm, g.kubeadm)
	}
	// Cluster API hands a pool's settings to its provider, and has no rule for when that replaces a machine.
	if g.pool {
		const providerDecides = "a MachinePool's provider replaces its machines"
		c = causes{doubtful: slices.Concat(c.replacing, c.later, c.doubtful), unknown: cmp.Or(c.unknown, providerDecides)}
	}
	c.replacing = append(g.version.since(old.version.value), c.replacing...)
	for _, secret := range g.secrets {
		if earlier, found := labelled(old.secrets, secret.label); found && earlier.value != secret.value {
			c.later = append(c.later, kinds.Reason{Label: secret.label, Object: secret.member.Ref(), Path: secret.path})
		}
	}
	var when string
	if isRescheduled(old.rolloutAfter, g.rolloutAfter) {
		if c.replacing == nil {
			when = "once that time has come, and only machines that were made before it"
		}
		c.replacing = append(c.replacing, g.rolloutAfter.since(old.rolloutAfter.value)...)
	}

	var effect kinds.Effect
	all := slices.Concat(c.replacing, kubeadm.reasons, c.doubtful)
	switch {
	case all == nil && c.later == nil:
		return nil
	case g.isOnDelete():
		effect = g.noRollout(slices.Concat(all, c.later), "its strategy is OnDelete, so delete each machine to replace it")
	case staying.Max == 0 && !staying.absent:
		// The machines that this change adds, if any, have it from the start.
		if g.Max > 0 || old.Max > 0 {
			return nil
		}
		effect = g.noRollout(slices.Concat(all, c.later), "the group has no machines")
	case c.replacing != nil || kubeadm.joined && kubeadm.first:
		effect = g.effect(kinds.ReplaceMachines, "replaces", staying, all)
		effect.Note = notes(when, g.pace(), effect.Note)
	case kubeadm.joined || kubeadm.first:
		effect = kubeadm.partialEffect(g, staying)
	case c.doubtful != nil:
		effect = g.effect(kinds.ReplaceMachines, "may replace", staying, all)
		effect.Machines = nil
		effect.Note = notes(c.unknown+", so whether this reaches the machines cannot be known", effect.Note)
	default:
		effect = g.noRollout(slices.Concat(all, c.later), "")
	}
	return []kinds.Effect{effect}
}

func (g *Group) noRollout(reasons []kinds.Reason, note string) kinds.Effect {
	machines := strings.TrimPrefix(g.machines(Size{absent: true}), "the ")
	effect := kinds.NewEffect(kinds.NoRollout, g.Member, "changes only future "+machines)
	effect.Reasons, effect.Note = reasons, cmp.Or(note, "the machines that exist keep what they have")
	return effect
}

func (g *Group) isOnDelete() bool { return g.strategy.Get("type") == "OnDelete" }

// rolling returns a count or a percentage of the strategy, or its default.
func (g *Group) rolling(key string, byDefault int) string {
	return fmt.Sprint(cmp.Or(g.strategy.Get("rollingUpdate."+key), any(byDefault)))
}

// Surge returns how many machines a rollout may have beyond Max. It rounds a percentage up, as Cluster API does.
func (g *Group) Surge() int {
	if g.isOnDelete() || g.Max == 0 {
		return 0
	}
	surge, _ := intstr.GetScaledValueFromIntOrPercent(new(intstr.Parse(g.rolling("maxSurge", 1))), g.Max, true)
	return max(0, surge)
}

// pace says how fast machines are replaced, if the strategy states that.
func (g *Group) pace() string {
	switch surge, unavailable := g.rolling("maxSurge", 1), g.rolling("maxUnavailable", 0); {
	case !g.strategy.Has("rollingUpdate"):
		return ""
	case surge == "1" && unavailable == "0":
		return "one at a time, each after its successor is ready"
	case surge == "0" && (unavailable == "1" || g.ControlPlane):
		return "one at a time, each before its successor is made"
	default:
		return fmt.Sprintf("with up to %s extra and %s unavailable at a time", surge, unavailable)
	}
}

// isRescheduled tells whether a new time for a rollout outdates machines that the old time has left alone.
func isRescheduled(old, f field) bool {
	from, _ := time.Parse(time.RFC3339, tree.Text(old.value))
	to, err := time.Parse(time.RFC3339, tree.Text(f.value))
	return err == nil && (to.After(from) || to.Before(from) && from.After(time.Now()))
}

// addTemplate sorts a change of one template. Cluster API goes by the name that a machine was made from, and never
// by that template's content. In a topology it is the other way round.
func (c *causes) addTemplate(old, t machineTemplate) {
	reasons, comparable := templateReasons(old.member, t.member)
	switch {
	case old.id != t.id:
		if reasons == nil {
			reasons = t.reference.since(old.reference.value)
		}
		if reasons == nil {
			t.reference.value = t.id.Kind + "." + t.id.Group
			t.reference.path = t.reference.path[:len(t.reference.path)-1].Key("kind")
			reasons = t.reference.since(old.id.Kind + "." + old.id.Group)
		}
		c.replacing = append(c.replacing, reasons...)
	case t.id != manifest.ID{}:
		// A pool's objects are no templates, and their controllers act on any change.
		if comparable || !isTemplate(t.member) {
			c.later = append(c.later, reasons...)
		}
	case comparable:
		c.replacing = append(c.replacing, reasons...)
	default:
		c.doubtful = append(c.doubtful, reasons...)
		c.unknown = "only its provider can convert " + t.member.ID.String() + " from one API version to the other"
	}
}

// templateReasons returns the fields in which two templates differ. If the two are not comparable, some of those may
// differ in name alone.
func templateReasons(old, member *kinds.Member) (reasons []kinds.Reason, comparable bool) {
	if old == nil || member == nil {
		return nil, false
	}
	own := content(member)
	if old.ID.Kind == configTemplateKind && member.ID.Kind == configTemplateKind {
		if from, to := hub(old.Object), hub(member.Object); from.Value != nil && to.Value != nil {
			const config = "spec.template.spec"
			return kubeadmReasons(old, member, own.Path,
				withKubeadmDefaults(from.At(config)), withKubeadmDefaults(to.At(config))), true
		}
	}
	reasons = kinds.FieldReasons(member.Ref(), own.Path, "", content(old).Value, own.Value)
	for i, reason := range reasons {
		// Providers select an image or a flavor by a filter's name or by an ID.
		reasons[i].Label = strings.TrimSuffix(strings.TrimSuffix(reason.Label, ".filter.name"), ".id")
	}
	comparable = old.Ref().APIVersion == member.Ref().APIVersion
	// A migration may only give the same values their new names.
	if !comparable && isTemplate(member) && kinds.ChangedFields(old, member, "template.spec") == nil {
		return nil, true
	}
	return reasons, comparable
}

// content returns what a template gives to a machine, or the spec of any other object.
func content(member *kinds.Member) tree.Node {
	if isTemplate(member) {
		return tree.Node{Value: member.Data}.At("spec.template.spec")
	}
	return tree.Node{Value: member.Data}.At("spec")
}
