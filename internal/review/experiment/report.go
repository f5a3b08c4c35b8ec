package experiment

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lists"
	"github.com/argocdcmp/argocd-cmp/internal/sys/suggest"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

const (
	// maxTraced bounds the unused values of one reader that get renders of their own, to find what overrides them.
	maxTraced = 10
	// maxSpelt bounds those for which a likely spelling is sought, since each is compared with all known keys.
	maxSpelt = 200
)

// reporter finds the causes of one reader's unused values, with one for a block where one fits them all.
type reporter struct {
	*Reader
	subject *Subject
	unused  map[string]bool
	// causes has one for each unused leaf that is worth a finding.
	causes     causes
	spelt      int
	maskedKeys map[string]string
}

// causes are by the keys of leaves.
type causes map[string]Cause

// blame gives some leaves the cause that holds for a block around them.
func (all causes) blame(block Value, leaves []Value, cause Cause) {
	for _, leaf := range leaves {
		cause.Up = len(leaf.Key) - len(block.Key)
		all[leaf.Key.String()] = cause
	}
}

// explain gives a cause to the unused leaves within a value. It counts the findings that this makes, and their hints.
func (r *reporter) explain(v Value) (findings, hints int) {
	leaves := v.innermost()
	unused := lists.Filter(leaves, func(leaf Value) bool { return r.unused[leaf.Key.String()] })
	blame := func(cause Cause) (findings, hints int) {
		cause.IsKnown = r.hasDefault(v.Key)
		r.causes.blame(v, unused, cause)
		return 1, min(len(cause.Hint), 1)
	}
	switch {
	case len(unused) == 0, r.mayBeOn(v.Key):
		return 0, 0
	case len(unused[0].Key) == len(v.Key):
		return blame(Cause{Hint: cmp.Or(r.misspelling(v.Key), r.overriddenLater(v))})
	}
	isBlock, isIdle, off := len(v.Key) > 0, len(unused) == len(leaves), r.offSwitch(v.Key)
	if isBlock && isIdle && off == nil && !r.hasDefault(v.Key) && !v.Key[len(v.Key)-1].IsIndex {
		if hint := r.misspelling(v.Key); hint != "" || !r.hasWord(v.Key[len(v.Key)-1].Key) {
			return blame(Cause{Hint: hint})
		}
	}
	if isBlock && off != nil {
		isUsed := func(leaf Value) bool { return !r.unused[leaf.Key.String()] && !slices.Equal(leaf.Key, off) }
		if len(unused) > 1 || !slices.ContainsFunc(leaves, isUsed) && r.misspelling(unused[0].Key) == "" {
			layer, _ := r.At(off).Winner()
			isChosen := !layer.IsDefault() || r.inSubchart(off) && len(layer.At) == 0
			return blame(Cause{Hint: off.String() + " switches it off", IsOff: true, IsChosen: isChosen})
		}
	}
	for _, value := range v.inner() {
		moreFindings, moreHints := r.explain(value)
		findings, hints = findings+moreFindings, hints+moreHints
	}
	if isBlock && isIdle && off == nil && findings > 1 && hints == 0 {
		return blame(Cause{})
	}
	return findings, hints
}

// offSwitch returns the key that turns a block off. One that has no effect itself does not.
func (r *reporter) offSwitch(block manifest.Path) manifest.Path {
	for _, key := range r.OffSwitches(block) {
		if !r.unused[key.String()] {
			return key
		}
	}
	return nil
}

// mayBeOn tells whether a block is switched off only by a stand-in. The real value may switch it on.
func (r *reporter) mayBeOn(block manifest.Path) bool {
	return slices.ContainsFunc(r.OffSwitches(block), func(key manifest.Path) bool { return r.At(key).IsStandIn() })
}

func (r *reporter) misspelling(key manifest.Path) string {
	if r.spelt++; r.spelt > maxSpelt {
		return ""
	}
	meant := r.Meant(key)
	switch {
	case meant == nil:
		return ""
	case len(meant) == len(key):
		return "did you mean " + meant[len(meant)-1].Key + "?"
	}
	return "did you mean " + meant.String() + "?"
}

// overriddenLater names what a later stage puts in the place of an unused value.
func (r *reporter) overriddenLater(v Value) string {
	if len(r.unused) > maxTraced {
		return ""
	}
	if r.Reader.Reader == values.Ytt {
		return OverriddenInHelm(r.subject.Feeds(v))
	}
	if !r.fates()[v.Key.String()].isUsed {
		return ""
	}
	return r.subject.Try(v.Altered()).OverriddenInKustomize()
}

// OverriddenInHelm says what overrides the Helm values that a ytt value goes into. It is empty if nothing does.
func OverriddenInHelm(feeds []Feed) string {
	for _, feed := range feeds {
		if later, key, found := feed.Reader.Overrider(feed.Layer, feed.Key); found {
			return fmt.Sprintf("it goes into Helm's %s, which is overridden by %s", feed.Key, later.Describe(key))
		}
	}
	return ""
}

// OverriddenInKustomize says where kustomize undid a change in a chart's output. It is empty if it did not.
func (o Outcome) OverriddenInKustomize() string {
	if len(o.Undone) == 0 {
		return ""
	}
	place := strings.TrimSpace(o.Undone[0].Object.Ref().String() + " " + o.Undone[0].Path.String())
	return "it goes into " + place + ", which is overridden by the kustomization"
}

// overridden returns the leaves of a layer that a later one replaces. That is what layers are for, so it takes more
// than that: either the value is in the last file and a setting replaces it, or nothing at all is left of its layer.
func (r *reporter) overridden(i int) causes {
	if r.Layers[i].IsDefault() || i == len(r.Layers)-1 {
		return nil
	}
	lost, isAllLost := causes{}, true
	for _, v := range (Value{Reader: r.Reader, Data: r.Layers[i].Value}).leaves() {
		later, key, found := r.Overrider(i, v.Key)
		// A parameter may set one item of a list, and keep the rest.
		_, isList := v.Data.([]any)
		if !found || sameData(v.Data, r.At(v.Key).Data) || isList && !later.ReplacesLists() {
			isAllLost = false
			continue
		}
		lost.blame(v, v.innermost(), Cause{Hint: "it is overridden by " + later.Describe(key)})
	}
	if !isAllLost && slices.ContainsFunc(r.Layers[i+1:], values.Layer.IsFile) {
		return nil
	}
	return lost
}

// misread blames a value in the app's own values.yaml that no template names, where one reads a key that is spelt
// nearly the same and that nothing sets.
func (r *reporter) misread() {
	if r.Reader.Reader != values.Helm || r.fates() == nil || !slices.ContainsFunc(r.Layers, isOwnDefault) {
		return
	}
	seen := map[string]bool{}
	for _, mention := range r.Mentions {
		parent := r.At(mention[:len(mention)-1])
		if r.At(mention).IsSet() || seen[mention.String()] {
			continue
		}
		seen[mention.String()] = true
		var unnamed []string
		for _, sibling := range parent.inner() {
			if name := sibling.Key[len(parent.Key)].Key; !r.hasWord(name) {
				unnamed = append(unnamed, name)
			}
		}
		near := suggest.Nearest(mention[len(parent.Key)].Key, unnamed)
		v := r.At(parent.Key.Key(near))
		layer, isSet := v.Winner()
		if near == "" || !isSet || !isOwnDefault(layer) || r.inSubchart(v.Key) {
			continue
		}
		mayCount := func(leaf Value) bool {
			f := r.fates()[leaf.Key.String()]
			return f.isUsed || f.isDoubtful || len(f.sent) > 0
		}
		if leaves := v.innermost(); !slices.ContainsFunc(leaves, mayCount) {
			hint := "a template reads .Values." + mention.String() + ", which nothing sets"
			r.causes.blame(v, leaves, Cause{Hint: hint})
		}
	}
}

func isOwnDefault(layer values.Layer) bool {
	return layer.IsDefault() && len(layer.At) == 0 && !IsPulled(layer.Origin.Locate(nil).File)
}

func (r *Reader) inSubchart(key manifest.Path) bool {
	return slices.ContainsFunc(r.Subcharts, func(sub values.Subchart) bool { return key.HasPrefix(sub.At) })
}
