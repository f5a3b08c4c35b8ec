package openstack

import (
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
)

// pair is the old and the new copy of one part of an object. Rules strike out of it what may change.
type pair struct{ old, new map[string]any }

func (p pair) in(keys ...string) pair {
	return pair{tree.Map(p.old, keys...), tree.Map(p.new, keys...)}
}

// items pairs the items of a list, unless its length has changed.
func (p pair) items(key string) []pair {
	old, items := tree.List(p.old, key), tree.List(p.new, key)
	if len(old) != len(items) {
		return nil
	}
	pairs := make([]pair, len(items))
	for i := range items {
		pairs[i] = pair{tree.Map(old[i]), tree.Map(items[i])}
	}
	return pairs
}

func (p pair) allow(keys ...string) {
	for _, key := range keys {
		delete(p.old, key)
		delete(p.new, key)
	}
}

// allowIfBlank strikes out a block that holds nothing on either side.
func (p pair) allowIfBlank(key string) {
	if tree.Blank(p.old[key]) && tree.Blank(p.new[key]) {
		p.allow(key)
	}
}
