package fleet

import (
	"cmp"
	"fmt"
	"strings"
)

// name gives each node its ID and its Name. A Name is the node's own, unless another node has that too.
func name(fleets []*Fleet) {
	// homes holds, for each kind and name, the instances that use it in any revision.
	homes := map[[2]string]map[string]bool{}
	// A node without a namespace has not moved if one revision tells more about Argo CD's than another.
	namespaceOf := func(node *Node) string {
		return cmp.Or(node.Application.Namespace, fleets[0].InstanceIn(node.Home).Namespace, node.controlPlane)
	}
	// namespaces holds the first for each name in an instance. A revision that moves Argo CD has another.
	namespaces := map[[3]string]string{}
	for _, fleet := range fleets {
		for _, node := range fleet.Nodes {
			key := [2]string{node.Object.Text("kind"), node.OwnName()}
			if homes[key] == nil {
				homes[key] = map[string]bool{}
			}
			homes[key][node.Home] = true
		}
	}
	for _, fleet := range fleets {
		first, counts := map[string]*Node{}, map[string]int{}
		for _, node := range fleet.Nodes {
			kind := node.Object.Text("kind")
			namespace := namespaceOf(node)
			node.ID = strings.Join([]string{node.Home, kind, namespace, cmp.Or(node.Application.Name, node.At.File)}, "\x00")
			node.Twin = first[node.ID]
			first[node.ID] = cmp.Or(node.Twin, node)
			counts[node.ID]++

			var notes []string
			if len(homes[[2]string{kind, node.OwnName()}]) > 1 {
				notes = append(notes, node.instanceName())
			}
			key := [3]string{node.Home, kind, node.OwnName()}
			if namespaces[key] = cmp.Or(namespaces[key], namespace); namespaces[key] != namespace {
				notes = append(notes, "in "+namespace)
			}
			if count := counts[node.ID]; count > 1 {
				node.ID += fmt.Sprint("\x00", count)
				notes = append(notes, fmt.Sprint(count))
			}
			node.Name = node.OwnName()
			if !node.IsApp() && homes[[2]string{"Application", node.Name}] != nil {
				node.Name = kind + "/" + node.Name
			}
			if len(notes) > 0 {
				node.Name += " (" + strings.Join(notes, ", ") + ")"
			}
		}
	}
}

// instanceName is the directory of the node's instance, or the cluster that another instance deployed it to.
func (n *Node) instanceName() string {
	root := n.Root()
	if n.Home != root.Home {
		return n.Home
	}
	return cmp.Or(root.instance, InCluster)
}
