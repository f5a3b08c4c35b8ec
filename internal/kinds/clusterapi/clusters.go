package clusterapi

import (
	"net/netip"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Cluster is a Cluster with what it is built from. A set works it out once.
type Cluster struct {
	*kinds.Member
	// Infrastructure is the provider's object. For a topology it is the class's template, with the patches applied.
	// It is nil if it is not known.
	Infrastructure *kinds.Member

	set            *kinds.Set
	hub, topology  tree.Node
	class          clusterClass
	infrastructure templateCopy
}

// clusterClass is the zero value if the set lacks the ClusterClass, or if that does not decode.
type clusterClass struct {
	member *kinds.Member
	spec   tree.Node
	// definitions holds the variables by name. One with a broken schema is nil.
	definitions map[string]*definition
	isExtended  bool // An extension may define more variables.
}

// Clusters returns the Clusters of a set.
func Clusters(set *kinds.Set) []*Cluster {
	var clusters []*Cluster
	for _, member := range set.OfKind(coreGroup, clusterKind) {
		clusters = append(clusters, Find(set, member))
	}
	return clusters
}

// Find returns a set's revision of a Cluster. It returns nil if the set lacks it, or if cluster is nil.
func Find(set *kinds.Set, cluster *kinds.Member) *Cluster {
	if cluster == nil || set.Get(cluster.ID) == nil {
		return nil
	}
	member := set.Get(cluster.ID)
	return kinds.Cached(set, member, func() *Cluster {
		c := &Cluster{Member: member, set: set, hub: hub(member.Object)}
		c.topology = c.hub.At("spec.topology")
		c.Infrastructure = set.Resolve(target(c.hub.Get("spec.infrastructureRef"), c.ID.Namespace))
		if class := set.Resolve(classID(member)); class != nil && c.HasTopology() {
			c.class = kinds.Cached(set, class, func() clusterClass { return readClass(class) })
		}
		if c.class.member != nil {
			c.infrastructure = c.patched(c.class.spec.At("infrastructure"), clusterPart{name: infrastructurePart})
			c.Infrastructure = c.infrastructure.member
		}
		return c
	})
}

func readClass(member *kinds.Member) clusterClass {
	root := hub(member.Object)
	if root.Value == nil {
		return clusterClass{}
	}
	isExtended := root.Each("spec.patches[].external.discoverVariablesExtension") != nil
	class := clusterClass{member, root.At("spec"), map[string]*definition{}, isExtended}
	for _, variable := range class.spec.Each("variables[]") {
		class.definitions[variable.Text("name")] = define(variable.Get(variableSchema))
	}
	return class
}

// HasTopology tells whether Cluster API makes the cluster from a ClusterClass.
func (c *Cluster) HasTopology() bool { return c.topology.Value != nil }

// Groups returns the cluster's groups of machines, the control plane first.
func (c *Cluster) Groups() []*Group {
	return slices.DeleteFunc(slices.Clone(groupsOf(c.set)), func(g *Group) bool { return g.cluster != c.Member })
}

// ClusterOf returns the Cluster that a member belongs to, or nil if the set lacks it.
func ClusterOf(set *kinds.Set, member *kinds.Member) *kinds.Member {
	if member.Is(coreGroup, clusterKind) {
		return member
	}
	if name := member.Text("spec", "clusterName"); name != "" {
		return set.Resolve(member.Beside(coreGroup, clusterKind, name))
	}
	for _, cluster := range set.OfKind(coreGroup, clusterKind) {
		for _, key := range []string{"controlPlaneRef", "infrastructureRef"} {
			ref := tree.Get(cluster.Data, "spec", key)
			if tree.Text(ref, "name") == member.ID.Name && tree.Text(ref, "kind") == member.ID.Kind &&
				cluster.ID.Namespace == member.ID.Namespace {
				return cluster
			}
		}
	}
	return nil
}

// Network is one block of the pod network or of the service network of a Cluster.
type Network struct {
	// Use is "pod" or "service".
	Use    string
	Path   manifest.Path
	Prefix netip.Prefix
}

// Networks returns the blocks that parse.
func (c *Cluster) Networks() []Network {
	var networks []Network
	for _, use := range []string{"pod", "service"} {
		for path, value := range tree.Match(c.Data, "spec.clusterNetwork."+use+"s.cidrBlocks[]") {
			if prefix, err := netip.ParsePrefix(tree.Text(value)); err == nil {
				networks = append(networks, Network{Use: use, Path: path, Prefix: prefix})
			}
		}
	}
	return networks
}
