package fleet

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/appset"
)

// InCluster is the Cluster of an app that is bound for Argo CD's own cluster, where there is only one instance.
const InCluster = appset.InClusterName

// Settle gives each node its clusters and its names. Given a fleet and then its base, it makes them agree.
func Settle(fleets ...*Fleet) {
	borders := bordersOf(fleets)
	for _, fleet := range fleets {
		for _, root := range fleet.Roots {
			root.instance = borders.instanceOf(root.StartFile())
		}
	}
	if len(fleets) == 2 {
		followRenames(fleets[0], fleets[1])
	}
	for _, fleet := range fleets {
		// The first pass finds the cluster Secrets, by which the second can tell a destination's name from its server.
		fleet.instances = nil
		fleet.place(fleets)
		fleet.place(fleets)
	}
	name(fleets)
}

func (f *Fleet) place(revisions []*Fleet) {
	found, held := map[string]configuration{}, map[string][]*Node{}
	for _, node := range f.Nodes {
		home := InCluster
		if instance := node.Root().instance; instance != "" {
			home += " of " + instance
		}
		node.place(home, append([]*Fleet{f}, revisions...)...)
		held[node.Home] = append(held[node.Home], node)
		found[node.Home] = found[node.Home].plus(configurationIn(node.Beside, "", node.Installs))
		found[node.Cluster] = found[node.Cluster].plus(node.configures)
	}
	f.instances = map[string]Instance{}
	for cluster, nodes := range held {
		f.instances[cluster] = found[cluster].instance(f.given, nodes)
		for _, node := range nodes {
			node.controlPlane = f.instances[cluster].Namespace
		}
	}
}

// place works out a node's clusters from its parent's. A root lies in rootHome. The first fleet that
// knows the name of its destination gives the server, so that an app stays where it is when a Secret comes or goes.
func (n *Node) place(rootHome string, fleets ...*Fleet) {
	n.Home = rootHome
	if n.Parent != nil {
		n.Home = n.Parent.Cluster
	}
	destination := n.Application.Destination
	server := destination.Server
	for _, fleet := range fleets {
		known := fleet.InstanceIn(n.Home).Clusters
		if i := slices.IndexFunc(known, func(c appset.Cluster) bool { return c.Name == destination.Name }); i >= 0 {
			server = cmp.Or(server, known[i].Server)
		}
	}
	server = strings.TrimSuffix(strings.TrimRight(strings.ToLower(server), "/"), ":443")
	isOwn := server == appset.InClusterServer || server == appset.InClusterServer+".cluster.local"
	switch {
	case isOwn || server == "" && cmp.Or(destination.Name, InCluster) == InCluster:
		n.Cluster = n.Home
	case n.Root().DeploysItself && n.Home == n.Root().Home && sameDestination(n, n.Root()),
		n.Deployer() != nil && sameDestination(n, n.Deployer()):
		// Whatever an app's deployer calls its destination, that is where the app lies. A root may be its own deployer.
		n.Cluster = n.Home
	case server != "":
		n.Cluster = server
	case n.Home == InCluster:
		n.Cluster = destination.Name
	default:
		// Each instance has names of its own for clusters.
		n.Cluster = destination.Name + " from " + n.Home
	}
}

func sameDestination(a, b *Node) bool {
	first, second := a.Application.Destination, b.Application.Destination
	return first.Server == second.Server && first.Name == second.Name
}
