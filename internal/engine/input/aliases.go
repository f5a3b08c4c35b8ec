package input

import (
	"bytes"

	"gopkg.in/yaml.v3"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

const maxAliasNodes = 250_000

// CheckAliases refuses YAML whose aliases expand beyond all use. ytt and kustomize would expand them without bound.
// Text that does not parse passes, since the stage that reads it gives the better message.
func CheckAliases(name string, text []byte) error {
	if !bytes.ContainsRune(text, '&') || !bytes.ContainsRune(text, '*') {
		return nil
	}
	count := expansion{sizes: map[*yaml.Node]int{}}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for doc := new(yaml.Node); decoder.Decode(doc) == nil; doc = new(yaml.Node) {
		if count.size(doc); count.added > maxAliasNodes {
			return Errorf(manifest.Position{File: name}, "YAML aliases expand to more than %d nodes", maxAliasNodes)
		}
	}
	return nil
}

type expansion struct {
	// sizes holds the anchored nodes that have been seen to their end.
	sizes map[*yaml.Node]int
	added int
}

func (e *expansion) size(node *yaml.Node) int {
	if node.Kind == yaml.AliasNode {
		size, ended := e.sizes[node.Alias]
		if !ended {
			size = maxAliasNodes + 1
		}
		e.added += size
		return size
	}
	size := 1
	for _, child := range node.Content {
		size = min(size+e.size(child), maxAliasNodes+1)
	}
	if node.Anchor != "" {
		e.sizes[node] = size
	}
	return size
}
