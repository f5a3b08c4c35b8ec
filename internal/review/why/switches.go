package why

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/review/experiment"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lists"
)

const (
	// maxSwitches bounds the values that are tried as a key's switch. Each takes two renders.
	maxSwitches    = 24
	switchesAtOnce = 2
)

// switchedOff looks for a value whose change lets the key through. A ytt value may be held up on Helm's side.
func (t *trail) switchedOff() *Reason {
	targets := []experiment.Value{t.Value}
	for _, feed := range t.feeds {
		targets = append(targets, feed.Value)
	}
	for _, target := range targets {
		named := namedSwitches(target)
		candidates := slices.Concat(named, nearbySwitches(target))
		for batch := range slices.Chunk(candidates[:min(len(candidates), maxSwitches)], switchesAtOnce) {
			if i := firstToOpen(t.subject, target, slices.Collect(slices.Chunk(batch, 1))...); i >= 0 {
				return switchedOffBy(batch[i].Value)
			}
		}
		if gate, found := emptyGate(t.subject, target); found {
			return switchedOffBy(gate)
		}
		// To turn a block on may take further values, or several switches. Its name is then all that there is to go by.
		if len(named) > 0 {
			return switchedOffBy(named[0].Value)
		}
	}
	return nil
}

// emptyGate is for a block that one value turns on, and that then requires others. It fills in all that are empty
// beside a value. The gate is the one that the chart minds being filled in alone.
func emptyGate(subject *experiment.Subject, v experiment.Value) (experiment.Value, bool) {
	siblings := v.Reader.At(v.Key[:len(v.Key)-1]).Scalars()
	empty := slices.DeleteFunc(siblings, func(other experiment.Value) bool {
		return !other.IsEmpty() || len(other.Key) != len(v.Key) || slices.Equal(other.Key, v.Key)
	})
	filled := lists.Map(empty, experiment.Value.Altered)
	if len(empty) < 2 || firstToOpen(subject, v, filled) < 0 {
		return experiment.Value{}, false
	}
	for _, gate := range empty {
		if subject.Try(gate.Altered()).Err != nil {
			return gate, true
		}
	}
	return experiment.Value{}, false
}

// firstToOpen returns the place of the first group of edits under which a value has an effect, or -1.
func firstToOpen(subject *experiment.Subject, v experiment.Value, edits ...[]experiment.Edit) int {
	var trials []experiment.Trial
	for _, group := range edits {
		trials = append(trials, group, slices.Concat(experiment.Trial{v.Altered()}, group))
	}
	isSame := func(a, b experiment.Change) bool { return reflect.DeepEqual(a.Difference, b.Difference) }
	outcomes := subject.TryEach(trials)
	for i := range edits {
		alone, both := outcomes[2*i], outcomes[2*i+1]
		if alone.Err == nil && both.Err == nil && !slices.EqualFunc(alone.Changes, both.Changes, isSame) {
			return i
		}
	}
	return -1
}

// namedSwitches returns the edits that turn on the blocks around a value, the outermost first.
func namedSwitches(v experiment.Value) []experiment.Edit {
	var edits []experiment.Edit
	for depth := 1; depth <= len(v.Key); depth++ {
		for _, key := range v.Reader.OffSwitches(v.Key[:depth]) {
			if !key.HasPrefix(v.Key) {
				edits = append(edits, v.Reader.At(key).Altered())
			}
		}
	}
	return edits
}

// nearbySwitches returns edits to other values, those that share the most of a value's key first. Besides a boolean,
// a value may be a switch by being set or not.
func nearbySwitches(v experiment.Value) []experiment.Edit {
	type candidate struct {
		experiment.Edit
		shared, rank int
	}
	var all []candidate
	for _, other := range v.Reader.At(nil).Scalars() {
		c := candidate{Edit: other.Altered()}
		for c.shared < min(len(v.Key), len(other.Key)) && v.Key[c.shared] == other.Key[c.shared] {
			c.shared++
		}
		c.rank = len(other.Key) - c.shared
		_, isSupplied := other.Key.Get(v.Reader.Supplied)
		switch {
		case other.Key.HasPrefix(v.Key), v.Key.HasPrefix(other.Key), c.rank > 2:
			continue
		case other.IsSwitch():
		case other.IsEmpty() && c.rank == 1:
			c.rank += 2
		case isSupplied && !other.IsEmpty():
			c.Edit, c.rank = other.TakenBack(), c.rank+2
		default:
			continue
		}
		all = append(all, c)
	}
	slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Or(b.shared-a.shared, a.rank-b.rank) })
	return lists.Map(all, func(c candidate) experiment.Edit { return c.Edit })
}

func switchedOffBy(v experiment.Value) *Reason {
	state := "is set"
	switch {
	case v.IsSwitch():
		state = fmt.Sprint("is ", v.Data)
	case v.IsEmpty():
		state = "is empty"
	}
	reason := &Reason{Cause: SwitchedOff, Key: v.Key.String()}
	reason.Message = fmt.Sprintf("it is switched off, because %s %s", v.Key, state)
	if v.IsStandIn() {
		reason.Message = fmt.Sprintf("it is switched by %s, which is encrypted", v.Key)
	}
	if layer, isSet := describeWinner(v); isSet {
		reason.Place = layer.Place
		reason.Message += " (" + cmp.Or(layer.Place.String(), layer.Source) + ")"
	}
	return reason
}
