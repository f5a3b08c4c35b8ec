package fleet

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
)

// The limits of one fleet. They end a tree that would grow for ever.
const (
	MaxApps  = 20_000
	MaxDepth = 100
)

// arrange builds the fleet from what has been followed so far.
func arrange(tops []*Node) *Fleet {
	fleet := &Fleet{}
	fleet.Roots, fleet.SwitchedOff = withoutDeployed(tops)
	// The roots share one queue, so that a tree without end cannot use up the limit before the others are reached.
	fleet.Nodes = spread(fleet.Roots)
	fleet.clashes = clashesIn(fleet)
	return fleet
}

// copyOf is equal for two nodes of one tree that are the same object in the same cluster.
type copyOf struct {
	root    *Node
	home    string
	set     string
	content [sha256.Size]byte
}

// spread gives each node its children, and returns the nodes level by level.
func spread(roots []*Node) []*Node {
	nodes, seen := slices.Clone(roots), map[copyOf]bool{}
	for i := 0; i < len(nodes); i++ {
		node := nodes[i]
		node.place(InCluster)
		node.Children, node.Limit = nil, nil
		for _, child := range node.deploys {
			key := copyOf{root: node.Root(), home: node.Cluster, content: child.content}
			if node.IsSet() {
				key.set = node.key()
			}
			if !seen[key] && !child.isOwnAncestor() {
				seen[key] = true
				node.Children = append(node.Children, child)
			}
		}
		if node.Limit = node.exceeds(len(nodes)); node.Limit != nil {
			node.Children = nil
		}
		nodes = append(nodes, node.Children...)
	}
	return nodes
}

// isOwnAncestor tells whether the node is only the copy of an app above it, as a root that deploys itself has.
func (n *Node) isOwnAncestor() bool {
	for above := n.Parent; above != nil; above = above.Parent {
		if above.content == n.content {
			return true
		}
	}
	return false
}

func (n *Node) exceeds(known int) *finding.Failure {
	var reason string
	switch {
	case len(n.Children) == 0:
		return nil
	case n.depth+1 >= MaxDepth:
		reason = fmt.Sprintf("its children would be more than %d levels deep", MaxDepth)
	case known+len(n.Children) > MaxApps:
		reason = fmt.Sprintf("its children would make more than %d apps", MaxApps)
	default:
		return nil
	}
	reason = n.Object.Ref().String() + ": " + reason + "; look for apps that deploy each other under ever new names"
	return &finding.Failure{Position: n.At, Reason: reason, Cause: finding.Unavailable}
}
