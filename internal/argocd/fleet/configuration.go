package fleet

import (
	"cmp"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/appset"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Instance is what is known about the Argo CD instance that holds a node.
type Instance struct {
	// Clusters is nil if none is known.
	Clusters []appset.Cluster
	argocd.Config
}

// configuration is what some objects and files say about the instances in one cluster.
type configuration struct {
	clusters []appset.Cluster
	configs  []argocd.Config
}

// configurationIn reads objects that are bound for a namespace. What they say comes before what more says.
func configurationIn(objects []manifest.Object, namespace string, more ...argocd.Config) (found configuration) {
	for _, object := range objects {
		if cluster, ok := appset.ClusterOf(object); ok {
			found.clusters = append(found.clusters, cluster)
		}
		if config := argocd.ConfigIn(object, namespace); !config.IsEmpty() {
			found.configs = append(found.configs, config)
		}
	}
	found.configs = slices.DeleteFunc(append(found.configs, more...), argocd.Config.IsEmpty)
	return found
}

func (c configuration) plus(more configuration) configuration {
	return configuration{append(c.clusters, more.clusters...), append(c.configs, more.configs...)}
}

// instance returns the one that holds some nodes. What the user has given wins.
func (c configuration) instance(given Instance, nodes []*Node) Instance {
	instance := Instance{Config: given.Config}
	instance.Namespace = cmp.Or(given.Namespace, c.namespaceFor(nodes))
	// Argo CD reads only the Secrets in its own namespace.
	own := slices.DeleteFunc(slices.Clone(c.clusters), func(cluster appset.Cluster) bool {
		isBeside := func(node *Node) bool { return node.Application.Namespace == cluster.Namespace }
		return cmp.Or(cluster.Namespace, instance.Namespace) != instance.Namespace && !slices.ContainsFunc(nodes, isBeside)
	})
	instance.Clusters = distinct(slices.Concat(given.Clusters, own), given.Clusters)
	for _, config := range c.configs {
		// One in another namespace is a second Argo CD, such as a tenant's.
		if cmp.Or(config.Namespace, instance.Namespace) == instance.Namespace {
			instance.Config = instance.Or(config)
		}
	}
	return instance
}

// namespaceFor returns that of an installation which can see the nodes, or else that of the first roots.
func (c configuration) namespaceFor(nodes []*Node) string {
	var used []string
	for _, node := range nodes {
		if namespace := node.Application.Namespace; namespace != "" && !slices.Contains(used, namespace) {
			used = append(used, namespace)
		}
	}
	for _, namespace := range used {
		if slices.ContainsFunc(c.configs, func(config argocd.Config) bool { return config.Namespace == namespace }) {
			return namespace
		}
	}
	for _, config := range c.configs {
		if config.Namespace != "" && (len(used) == 0 || config.Settings[argocd.ApplicationNamespaces] != "") {
			return config.Namespace
		}
	}
	if len(used) == 0 || slices.Contains(used, argocd.StockNamespace) {
		return argocd.StockNamespace
	}
	return used[0]
}

// distinct keeps the first cluster of each name and server. If there is none it returns none, which may be nil.
func distinct(clusters, none []appset.Cluster) []appset.Cluster {
	if len(clusters) == 0 {
		return none
	}
	seen := map[[2]string]bool{}
	return slices.DeleteFunc(clusters, func(cluster appset.Cluster) bool {
		key := [2]string{cluster.Name, cluster.Server}
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

// InstanceIn returns all that is known about the instance in a cluster.
func (f *Fleet) InstanceIn(cluster string) Instance {
	if instance, found := f.instances[cluster]; found {
		return instance
	}
	return f.given
}
