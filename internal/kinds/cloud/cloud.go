// Package cloud compares clusters with the record of their OpenStack project: whether the provider will find what
// they name, and how much quota a change needs.
package cloud

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/clusterapi"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/sys/cloudfile"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

const (
	providerGroup = "infrastructure.cluster.x-k8s.io"
	clusterKind   = "OpenStackCluster"
	templateKind  = "OpenStackMachineTemplate"
)

// Cluster is one revision of a Cluster, with all that it asks of a cloud.
type Cluster struct {
	*clusterapi.Cluster
	IsHidden Hidden
}

// Hidden tells whether a field is encrypted, and so holds only a stand-in.
type Hidden func(*kinds.Member, manifest.Path) bool

// ClustersOf returns the Clusters of a set.
func ClustersOf(set *kinds.Set, isHidden Hidden) (clusters []*Cluster) {
	for _, cluster := range clusterapi.Clusters(set) {
		clusters = append(clusters, &Cluster{cluster, isHidden})
	}
	return clusters
}

// IsElsewhere tells whether the cluster is known to have another provider.
func (c *Cluster) IsElsewhere() bool {
	kind := c.Text("spec", "infrastructureRef", "kind")
	if c.Infrastructure != nil {
		kind = c.Infrastructure.ID.Kind
	}
	return kind != "" && !strings.HasPrefix(kind, clusterKind)
}

// blockOf returns the block at a path of a member.
func (c *Cluster) blockOf(member *kinds.Member, path manifest.Path) block {
	return block{tree.Node{Path: path, Value: tree.At(member.Data, path)}, member, c.IsHidden}
}

// spec needs an Infrastructure.
func (c *Cluster) spec() block {
	if c.Infrastructure.ID.Kind == clusterKind {
		return c.blockOf(c.Infrastructure, tree.Path("spec"))
	}
	return c.blockOf(c.Infrastructure, tree.Path("spec.template.spec"))
}

// HasCount tells whether Git gives the size of one of the cluster's groups.
func (c *Cluster) HasCount(g *clusterapi.Group) bool {
	path := g.CountAt()
	return path != nil && tree.At(g.Member.Data, path) != nil && !c.IsHidden(g.Member, path)
}

// counterpart returns the same group in this revision of the cluster, or nil. c may be nil too.
func (c *Cluster) counterpart(g *clusterapi.Group) *clusterapi.Group {
	if c == nil {
		return nil
	}
	return g.Counterpart(c.Groups())
}

// Project is one cloud file, and what could not be checked against it.
type Project struct {
	*cloudfile.File
	// Name is what reports call the file.
	Name string
	// Earlier is the file as the base revision has it, or nil if that is no different.
	Earlier   *cloudfile.File
	Unchecked []string
}

// Skip notes something that could not be checked.
func (p *Project) Skip(what string) {
	if !slices.Contains(p.Unchecked, what) {
		p.Unchecked = append(p.Unchecked, what)
	}
}

// Change is what happens to one cluster.
type Change struct {
	// Before is nil for a new cluster.
	Before, After *Cluster
	// Replaces tells whether the machines of one of After's groups are replaced.
	Replaces func(*clusterapi.Group) bool
}

func grows(old, size clusterapi.Size) bool { return size.Min > old.Min || size.Max > old.Max }

// Faults returns what the provider will not find, or cannot use, of what a cluster names. One that the base has too is
// Existing, unless the change makes machines that it stops: each machine resolves its names afresh.
func (p *Project) Faults(change Change) []finding.Finding {
	base := &Project{File: cmp.Or(p.Earlier, p.File), Name: p.Name}
	faults := p.infrastructureFaults(change.After)
	if change.Before != nil {
		markExisting(faults, base.infrastructureFaults(change.Before))
	}
	for _, g := range change.After.Groups() {
		own := p.groupFaults(change.After, g)
		if old := change.Before.counterpart(g); old != nil && !grows(old.Size, g.Size) && !change.Replaces(g) {
			markExisting(own, base.groupFaults(change.Before, old))
		}
		faults = append(faults, own...)
	}
	return faults
}

func markExisting(faults, earlier []finding.Finding) {
	for i, fault := range faults {
		isSame := func(other finding.Finding) bool { return other.Message == fault.Message }
		faults[i].Existing = slices.ContainsFunc(earlier, isSame)
	}
}
