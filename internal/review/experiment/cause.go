package experiment

import (
	"maps"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/engine/probe"
	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lists"
	"github.com/argocdcmp/argocd-cmp/internal/sys/suggest"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// This file holds the reasons for which a value may have no effect.

// OffSwitches returns the keys that, by their names and values, turn a block off. A subchart's condition comes first.
func (r *Reader) OffSwitches(block manifest.Path) []manifest.Path {
	var off []manifest.Path
	for _, sub := range r.Subcharts {
		if !slices.Equal(sub.At, block) {
			continue
		}
		// The first condition that is set decides, and of the tags any one that is true.
		set := lists.Filter(sub.Switches, func(key manifest.Path) bool { return r.At(key).IsSwitch() })
		isOnByTag := len(set) > 0 && set[0][0].Key == "tags" &&
			slices.ContainsFunc(set, func(key manifest.Path) bool { return r.At(key).Data == true })
		if len(set) > 0 && r.At(set[0]).Data == false && !isOnByTag {
			off = append(off, set[0])
		}
	}
	for _, name := range switchNames() {
		key := block.Key(name)
		if r.At(key).Data == (name == "disabled") && (len(off) == 0 || !slices.Equal(off[0], key)) {
			off = append(off, key)
		}
	}
	return off
}

func switchNames() []string { return []string{"enabled", "enable", "create", "install", "disabled"} }

// Knows tells whether the reader has a default for a key, or spells it out.
func (r *Reader) Knows(key manifest.Path) bool {
	isWithin := func(mention manifest.Path) bool { return mention.HasPrefix(key) }
	return r.hasDefault(key) || slices.ContainsFunc(r.Mentions, isWithin)
}

// Meant returns the key that may have been meant by one that the reader does not know, or nil. It is either
// a neighbour with a similar name, or the same name at another depth.
func (r *Reader) Meant(key manifest.Path) manifest.Path {
	parent, last := key[:len(key)-1], key[len(key)-1]
	if r.hasDefault(key) || last.IsIndex {
		return nil
	}
	// Nobody means a key that they have set as well.
	layer, _ := r.At(key).Winner()
	written, _ := layer.Get(parent)
	nearest := func(names []string) string {
		return suggest.Nearest(last.Key, lists.Filter(names, func(name string) bool {
			_, isSet := tree.Map(written)[name]
			return !isSet
		}))
	}
	siblings := tree.Map(tree.At(r.Defaults, parent))
	if near := nearest(slices.Collect(maps.Keys(siblings))); near != "" {
		return parent.Key(near)
	}
	if elsewhere := r.Elsewhere(key); elsewhere != nil {
		return elsewhere
	}
	if near := nearest(r.Words); near != "" && len(near) >= len(last.Key)-1 && !r.hasWord(last.Key) {
		return parent.Key(near)
	}
	return nil
}

func (r *Reader) hasWord(name string) bool {
	_, found := slices.BinarySearch(r.Words, name)
	return found
}

// Elsewhere returns the one known key that is nearest to a key with some levels added or taken away, or nil.
func (r *Reader) Elsewhere(key manifest.Path) manifest.Path {
	if r.known == nil {
		r.known = map[manifest.Step][]manifest.Path{}
		add := func(at manifest.Path, _ any) {
			if len(at) > 0 {
				r.known[at[len(at)-1]] = append(r.known[at[len(at)-1]], at)
			}
		}
		manifest.Walk(r.Defaults, add)
		for _, mention := range r.Mentions {
			add(mention, nil)
		}
	}
	namesakes := r.known[key[len(key)-1]]
	nearest := lists.Filter(namesakes, func(other manifest.Path) bool { return r.differByLevels(key, other) })
	levels := func(other manifest.Path) int { return max(len(other)-len(key), len(key)-len(other)) }
	slices.SortFunc(nearest, func(a, b manifest.Path) int { return levels(a) - levels(b) })
	isRival := func(other manifest.Path) bool {
		return levels(other) == levels(nearest[0]) && !slices.Equal(other, nearest[0])
	}
	if len(nearest) == 0 || slices.ContainsFunc(nearest, isRival) {
		return nil
	}
	return nearest[0]
}

// differByLevels tells whether one key is the other with a run of levels put in. A bare name is weak evidence, so it
// may be off by only one level, and not even that if it is as common as enabled. A subchart's name is never in doubt.
func (r *Reader) differByLevels(a, b manifest.Path) bool {
	short, long := a, b
	if len(a) > len(b) {
		short, long = b, a
	}
	levels := len(long) - len(short)
	for start := 0; levels > 0 && start < len(short); start++ {
		if !slices.Equal(short[:start], long[:start]) || !slices.Equal(short[start:], long[start+levels:]) {
			continue
		}
		isSubchart := slices.ContainsFunc(r.Subcharts, func(sub values.Subchart) bool {
			return slices.Equal(sub.At, long[:start+levels])
		})
		isCommon := slices.Contains(switchNames(), short[len(short)-1].Key)
		if isSubchart || len(short)-start > 1 || levels == 1 && !isCommon {
			return true
		}
	}
	return false
}

// Overrider returns the layer that takes the place of the given one for a key, and the key that it sets to do so.
// That may be a list or a scalar further up.
func (r *Reader) Overrider(layer int, key manifest.Path) (values.Layer, manifest.Path, bool) {
	for _, later := range slices.Backward(r.Layers[layer+1:]) {
		for depth := len(key); depth > len(later.At); depth-- {
			data, found := later.Get(key[:depth])
			_, isMap := data.(map[string]any)
			if found && (depth == len(key) || !isMap) {
				return later, key[:depth], true
			}
		}
	}
	return values.Layer{}, nil, false
}

// Feed is a place where a ytt value goes into a Helm value.
type Feed struct {
	// Value is the Helm value, and Layer its place among the reader's layers.
	Value
	Layer int
}

// Feeds returns the Helm values that change with a ytt value, even if a later layer overrides them.
func (s *Subject) Feeds(v Value) []Feed {
	if len(s.Releases) == 0 {
		return nil
	}
	// The values are listed before the chart runs, so a render that fails may still have them.
	again, _ := s.Again(probe.Probe{Overrides: Trial{v.Altered()}.overrides(), ListValues: true})
	var feeds []Feed
	for n, reader := range s.Readers {
		if reader.Reader == values.Ytt || n >= len(again.Readers) || len(again.Readers[n].Layers) != len(reader.Layers) {
			continue
		}
		for i, layer := range reader.Layers {
			for _, change := range manifest.Differences(layer.At, layer.Value, again.Readers[n].Layers[i].Value) {
				if len(change.Path) > 0 {
					feeds = append(feeds, Feed{reader.At(change.Path), i})
				}
			}
		}
	}
	return feeds
}
