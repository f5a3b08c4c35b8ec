package openstack

import (
	"fmt"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/clusterapi"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// ownClusters returns the Clusters whose infrastructure is this provider's, in a version that we know.
func ownClusters(set *kinds.Set) []clusterapi.Cluster {
	return slices.DeleteFunc(clusterapi.Clusters(set), func(cluster clusterapi.Cluster) bool {
		return clusterSpec(cluster.Infrastructure) == "" || !knownVersion(cluster.Infrastructure.Ref().Version())
	})
}

// derivedFaults applies the rules for an OpenStackCluster to each one that a topology makes.
func derivedFaults(before, after *kinds.Set) []finding.Finding {
	earlier := map[manifest.ID]*kinds.Member{}
	for _, pair := range clusterapi.Topologies(before, after) {
		earlier[pair.After.ID] = pair.Before.Derived()
	}
	var findings []finding.Finding
	for _, cluster := range ownClusters(after) {
		if !cluster.IsTopology() {
			continue
		}
		derived := cluster.Derived()
		faults := create(derived.Object, kinds.Server{})
		// Those that the template has without its patches are reported there.
		unpatched := malformedAddresses(after.Get(cluster.Infrastructure.ID))
		faults = append(faults, slices.DeleteFunc(malformedAddresses(derived), func(fault finding.Finding) bool {
			return hasPath(unpatched, clusterapi.InTemplate(fault.Path))
		})...)
		if old := earlier[cluster.ID]; old != nil {
			// Git does not show the provider's release, and the newest lets more change.
			for _, fault := range update(old.Object, derived.Object, kinds.Server{Versions: versions()}) {
				fault.Message += "; Cluster API updates that object in place, and stops at the refusal"
				faults = append(faults, fault)
			}
		}
		for _, fault := range faults {
			// A value that stands in changes whenever its file is encrypted again.
			if !sops.IsStandIn(tree.At(derived.Data, fault.Path)) {
				findings = append(findings, attach(cluster.Member, cluster.Infrastructure, fault))
			}
		}
	}
	return findings
}

func hasPath(faults []finding.Finding, path manifest.Path) bool {
	return slices.ContainsFunc(faults, func(fault finding.Finding) bool { return slices.Equal(fault.Path, path) })
}

// attach gives a finding about an object that a topology makes from a template to the Cluster, since the template
// serves many. The sync succeeds, so it is a warning.
func attach(cluster, template *kinds.Member, fault finding.Finding) finding.Finding {
	fault.Message = fmt.Sprintf("makes an %s from %s in which %s %s",
		strings.TrimSuffix(template.ID.Kind, "Template"), template.ID, fault.Path, fault.Message)
	fault.Path, fault.Refusal = manifest.Keys("spec", "topology"), finding.Never
	return cluster.Attach(fault)
}
