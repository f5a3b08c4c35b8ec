package clusterapi

import (
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// FromTemplate returns the object that Cluster API makes from a template, such as the OpenStackMachine of an
// OpenStackMachineTemplate. It has the template's name, and its fields are located in the template.
func FromTemplate(template manifest.Object) manifest.Object {
	ref := template.Ref()
	return manifest.Object{
		Data: map[string]any{
			"apiVersion": ref.APIVersion,
			"kind":       strings.TrimSuffix(ref.Kind, "Template"),
			"metadata":   map[string]any{"name": ref.Name},
			"spec":       tree.Map(template.Data, "spec", "template", "spec"),
		},
		Origin: manifest.OriginFunc(func(path manifest.Path) manifest.Position {
			return template.Origin.Locate(InTemplate(path))
		}),
	}
}

// InTemplate returns where a template has a field of the objects that are made from it.
func InTemplate(path manifest.Path) manifest.Path {
	return slices.Concat(manifest.Keys("spec", "template"), path)
}

// IsTopology tells whether Cluster API makes the cluster's infrastructure from a ClusterClass.
func (c Cluster) IsTopology() bool { return strings.HasSuffix(c.Infrastructure.ID.Kind, "Template") }

// Derived returns the provider's object as the management cluster has it. For a topology that is what Cluster API
// makes from the class's patched template, and then updates in place whatever the template is called. That object
// belongs to the Cluster's app and has the Cluster's name, so two revisions of it have one ID. No set holds it.
func (c Cluster) Derived() *kinds.Member {
	if !c.IsTopology() {
		return c.Infrastructure
	}
	object := FromTemplate(c.Infrastructure.Object)
	object.Data["metadata"] = map[string]any{"name": c.ID.Name, "namespace": c.ID.Namespace}
	id := c.Beside(c.Infrastructure.ID.Group, object.Text("kind"), c.ID.Name)
	return &kinds.Member{Object: object, ID: id, App: c.App, Level: c.Level}
}

// Topology is a Cluster whose infrastructure comes from a ClusterClass, in two revisions.
type Topology struct{ Before, After Cluster }

// Topologies pairs the Clusters that have a topology with known infrastructure in both sets.
func Topologies(before, after *kinds.Set) []Topology {
	earlier := map[manifest.ID]Cluster{}
	for _, cluster := range Clusters(before) {
		earlier[cluster.ID] = cluster
	}
	var pairs []Topology
	for _, cluster := range Clusters(after) {
		if old, existed := earlier[cluster.ID]; existed && old.IsTopology() && cluster.IsTopology() {
			pairs = append(pairs, Topology{Before: old, After: cluster})
		}
	}
	return pairs
}
