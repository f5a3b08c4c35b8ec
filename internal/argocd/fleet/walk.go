package fleet

import (
	"reflect"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/appset"
	"github.com/argocdcmp/argocd-cmp/internal/sys/parallel"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// maxFollows bounds how often one node is followed again because its instance has changed. Apps that register the
// clusters from which they are generated could otherwise go on for ever.
const maxFollows = 10

// Walk says how to follow a fleet.
type Walk struct {
	// Follow renders an Application or expands an ApplicationSet. It is called for several nodes at once. It is
	// called again for a node when more has become known about its instance; the last call counts.
	Follow func(node *Node, instance Instance) Output
	// Given is what the user has said about every instance.
	Given Instance
	// Planned, if set, is told how many calls of Follow come next.
	Planned func(calls int)
	// Stale, if set, is asked when nothing is left to follow. It returns the nodes to follow again.
	Stale func(*Fleet) []*Node
	// Enough, if set, sees the fleet as far as it is known, and may end the walk.
	Enough func(*Fleet) bool
}

// Output is what an Application renders, or an ApplicationSet generates.
type Output struct {
	Deploys []Found
	// Objects are searched for cluster Secrets and Argo CD itself. Installs is what the app's files say of that.
	Objects  []manifest.Object
	Installs argocd.Config
	// Dirs are the paths of the directories that an Application's sources name or build on.
	Dirs []string
	// IsWhole tells that all that the node deploys is known, and IsSkipped that it may be more than can be known here.
	IsWhole, IsSkipped bool
}

// Fleet is the tree of apps in one revision of a repository.
type Fleet struct {
	// Roots are the nodes that no other deploys.
	Roots []*Node
	// Nodes has every node, each after its parent.
	Nodes []*Node
	// SwitchedOff were found beside Applications that are deployed, and are not.
	SwitchedOff []*Node

	given Instance
	// instances holds what is known about the instance in each cluster.
	instances map[string]Instance
	// clashes are the pairs of files whose roots cannot belong to one instance.
	clashes [][2]string
}

// Run follows the roots, a level at a time. The result does not depend on timing.
func (w Walk) Run(roots []Found) (*Fleet, error) {
	tops := make([]*Node, len(roots))
	for i, found := range roots {
		tops[i] = newNode(found, nil)
	}
	for {
		for i, top := range tops {
			tops[i] = top.asDeployed()
		}
		fleet := arrange(tops)
		fleet.given = w.Given
		Settle(fleet)
		pending := fleet.pending()
		if len(pending) == 0 && w.Stale != nil {
			pending = slices.DeleteFunc(w.Stale(fleet), func(node *Node) bool { return node.follows == maxFollows })
		}
		mayInstall := func(node *Node) bool { return node.follows == 0 && node.Application.MayInstall() }
		if len(pending) == 0 || w.Enough != nil && !slices.ContainsFunc(pending, mayInstall) && w.Enough(fleet) {
			return fleet, nil
		}
		if w.Planned != nil {
			w.Planned(len(pending))
		}
		_, err := parallel.Map(pending, func(node *Node) (none struct{}, _ error) {
			node.follows++
			node.known = fleet.InstanceOf(node)
			node.take(w.Follow(node, node.known))
			return none, nil
		})
		if err != nil {
			return nil, err
		}
	}
}

// pending returns the nodes to follow next. Those that may lead to Argo CD itself come first, so that few apps are
// rendered again for its release. Those that depend on what others render wait until the rest is done.
func (f *Fleet) pending() []*Node {
	var installers, first, last []*Node
	for _, node := range f.Nodes {
		switch {
		case node.Failure != nil || node.follows == maxFollows:
		case node.follows == 0 && !appset.NeedsClusters(node.Object) && (node.IsSet() || node.Application.MayInstall()):
			installers = append(installers, node)
		case node.follows == 0 && !appset.NeedsClusters(node.Object):
			first = append(first, node)
		case node.follows == 0 || !reflect.DeepEqual(node.known, f.InstanceOf(node)):
			last = append(last, node)
		}
	}
	switch {
	case len(installers) > 0:
		return installers
	case len(first) > 0:
		return first
	}
	return last
}

// InstanceOf returns as much about a node's instance as can change what the node deploys.
func (f *Fleet) InstanceOf(node *Node) Instance {
	instance := f.InstanceIn(node.Home)
	switch {
	case node.IsApp():
		return Instance{Config: instance.Only(argocd.BuildOptions)}
	case appset.NeedsClusters(node.Object):
		return Instance{instance.Clusters, instance.Only(argocd.NewFileGlobbing)}
	}
	return Instance{Config: instance.Only(argocd.NewFileGlobbing)}
}

// take records what a node deploys. A child that an earlier call gave as well is kept, with all below it.
func (n *Node) take(output Output) {
	earlier := map[string][]*Node{}
	for _, child := range n.deploys {
		earlier[child.key()] = append(earlier[child.key()], child)
	}
	n.deploys, n.configures = nil, configurationIn(output.Objects, n.Application.Destination.Namespace, output.Installs)
	n.output = output
	for _, found := range output.Deploys {
		child := newNode(found, n)
		namesakes := earlier[child.key()]
		isSame := func(other *Node) bool { return reflect.DeepEqual(other.Object.Data, child.Object.Data) }
		if i := slices.IndexFunc(namesakes, isSame); i >= 0 {
			child = namesakes[i]
		}
		n.deploys = append(n.deploys, child)
	}
	n.DeploysItself = slices.ContainsFunc(n.deploys, func(child *Node) bool { return child.content == n.content })
}
