package fleet

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/appset"
)

// InCluster is the Cluster of an app that is bound for Argo CD's own cluster, where there is only one instance.
const InCluster = appset.InClusterName

// Settle gives each node its clusters and its names. Given two revisions of a fleet, it makes them agree.
func Settle(fleets ...*Fleet) {
	borders := borders{}
	for _, fleet := range fleets {
		for _, clash := range fleet.clashes {
			borders.add(clash[0], clash[1])
		}
	}
	for _, fleet := range fleets {
		// The first pass finds the cluster Secrets, by which the second can tell a destination's name from its server.
		fleet.instances = nil
		fleet.place(borders, fleets)
		fleet.place(borders, fleets)
	}
	name(fleets, borders)
}

func (f *Fleet) place(borders borders, revisions []*Fleet) {
	found, held := map[string]configuration{}, map[string][]*Node{}
	for _, node := range f.Nodes {
		home := InCluster
		if instance := borders.instanceOf(node.Root().StartFile()); instance != "" {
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

// clashesIn finds the roots that must belong to different instances: those whose trees use one name, and those that
// each deploy themselves along with other apps.
func clashesIn(fleet *Fleet) [][2]string {
	type name struct{ home, kind, name string }
	files := map[name][]string{}
	for _, node := range fleet.Nodes {
		key := name{node.Home, node.Object.Text("kind"), node.key()}
		files[key] = append(files[key], node.Root().StartFile())
	}
	for _, root := range fleet.Roots {
		if root.DeploysItself && len(root.Children) > 0 {
			files[name{}] = append(files[name{}], root.StartFile())
		}
	}
	var clashes [][2]string
	for _, list := range files {
		// In sorted order, neighbours diverge at every directory at which any two do.
		list = slices.Compact(slices.Sorted(slices.Values(list)))
		for i := 1; i < len(list); i++ {
			clashes = append(clashes, [2]string{list[i-1], list[i]})
		}
	}
	return clashes
}

// borders divides a repository among Argo CD instances, since no file says which instance it is for. If clusters/a and
// clusters/b have files that clash, clusters is a border, and each directory in it is taken for an instance. A file
// that lies right beside its clash is a border, and an instance, by itself.
type borders map[string]bool

func (b borders) add(first, second string) {
	common := path.Dir(first)
	for common != path.Dir(common) && !strings.HasPrefix(second, common+"/") {
		common = path.Dir(common)
	}
	for _, file := range []string{first, second} {
		if path.Dir(file) == common {
			b[file] = true
		} else {
			b[common] = true
		}
	}
}

// instanceOf returns the file or directory that stands for a file's instance, or "" for the common one.
func (b borders) instanceOf(file string) string {
	if b[file] {
		return file
	}
	for dir := path.Dir(file); dir != path.Dir(dir); dir = path.Dir(dir) {
		if b[path.Dir(dir)] {
			return dir
		}
	}
	return ""
}
