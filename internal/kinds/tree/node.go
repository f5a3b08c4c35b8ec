package tree

import (
	"maps"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Node is a value with the path that leads to it. Value is nil for an absent field, and so is all that lies below it.
// The methods take paths as [Path] reads them.
type Node struct {
	Path  manifest.Path
	Value any
}

// At returns the node at a path below this one.
func (n Node) At(path string) Node {
	steps := Path(path)
	return Node{slices.Concat(n.Path, steps), At(n.Value, steps)}
}

// Key returns the node under one key, which may have dots in it.
func (n Node) Key(key string) Node { return Node{n.Path.Key(key), Get(n.Value, key)} }

// Each returns the nodes that patterns of [Match] lead to. The patterns have spaces between them.
func (n Node) Each(patterns string) []Node {
	var found []Node
	for pattern := range strings.FieldsSeq(patterns) {
		for path, value := range Match(n.Value, pattern) {
			found = append(found, Node{slices.Concat(n.Path, path), value})
		}
	}
	return found
}

// Items returns the nodes of a list.
func (n Node) Items() []Node {
	var found []Node
	for i, item := range List(n.Value) {
		found = append(found, Node{n.Path.Index(i), item})
	}
	return found
}

// Fields returns the nodes of a map, in the order of their keys.
func (n Node) Fields() []Node {
	var found []Node
	for _, key := range slices.Sorted(maps.Keys(Map(n.Value))) {
		found = append(found, n.Key(key))
	}
	return found
}

// Name returns the key under which the node lies in its map.
func (n Node) Name() string { return n.Path[len(n.Path)-1].Key }

// Get returns the value at a path, or nil.
func (n Node) Get(path string) any { return At(n.Value, Path(path)) }

// Has tells whether there is a value at a path.
func (n Node) Has(path string) bool { return n.Get(path) != nil }

// Text returns the string at a path, or "".
func (n Node) Text(path string) string { return Text(n.Get(path)) }

// Int returns the whole number at a path, or 0.
func (n Node) Int(path string) int {
	number, _ := Int(n.Get(path))
	return number
}

// Strings returns the map of strings at a path, such as labels.
func (n Node) Strings(path string) map[string]string {
	texts := map[string]string{}
	for key, value := range Map(n.Get(path)) {
		texts[key] = Text(value)
	}
	return texts
}
