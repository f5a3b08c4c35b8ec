package clusterapi

import (
	"net/netip"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Network is the pod network or the service network of a Cluster, or one block of either.
type Network struct {
	// Use is "pod" or "service".
	Use    string
	Path   manifest.Path
	Prefix netip.Prefix
}

// Networks returns the blocks of a Cluster that parse.
func Networks(cluster *kinds.Member) []Network {
	var networks []Network
	for _, use := range []string{"pod", "service"} {
		for path, value := range tree.Match(cluster.Data, "spec.clusterNetwork."+use+"s.cidrBlocks[]") {
			if prefix, err := netip.ParsePrefix(tree.Text(value)); err == nil {
				networks = append(networks, Network{Use: use, Path: path, Prefix: prefix})
			}
		}
	}
	return networks
}

func ownOverlaps(cluster *kinds.Member) []finding.Finding {
	var faults []finding.Finding
	networks := Networks(cluster)
	for i, network := range networks {
		for _, earlier := range networks[:i] {
			if network.Prefix.Overlaps(earlier.Prefix) {
				faults = append(faults, finding.Finding{
					Code:    finding.NetworkOverlap,
					Path:    network.Path,
					Message: "overlaps the " + earlier.Use + " network in " + earlier.Path.String(),
					Hint:    "give pods and services ranges of their own",
					Refusal: finding.Never,
				})
			}
		}
	}
	return faults
}

// Cluster is a Cluster with the object of its infrastructure provider, for that provider's checks.
type Cluster struct {
	*kinds.Member
	// Infrastructure is the provider's object. For a topology it is the class's template, with the patches applied.
	Infrastructure *kinds.Member
}

// Clusters returns the Clusters of a set whose infrastructure is known.
func Clusters(set *kinds.Set) []Cluster {
	var clusters []Cluster
	for _, member := range set.OfKind(coreGroup, clusterKind) {
		cluster := asCluster(member.Object)
		if cluster == nil {
			continue
		}
		infrastructure := set.Resolve(target(member, cluster.Spec.InfrastructureRef))
		if t := newTopology(set, member, cluster); t.class != nil {
			infrastructure, _ = t.patched(t.class.Spec.Infrastructure.TemplateRef, t.infrastructurePart())
		}
		if infrastructure != nil {
			clusters = append(clusters, Cluster{Member: member, Infrastructure: infrastructure})
		}
	}
	return clusters
}
