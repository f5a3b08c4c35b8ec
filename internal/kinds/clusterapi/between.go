package clusterapi

import (
	"fmt"
	"slices"

	"github.com/Masterminds/semver/v3"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
)

func between(before, after *kinds.Set) []finding.Finding {
	var findings []finding.Finding
	for _, member := range after.OfKind(coreGroup, clusterKind) {
		v := &verdict{object: member.Object}
		v.againstClass(before, after, member)
		for _, fault := range slices.Concat(v.faults, ownOverlaps(member)) {
			findings = append(findings, member.Attach(fault))
		}
	}
	groups := slices.Concat(after.OfKind(coreGroup, deploymentKind), after.OfKind(coreGroup, "MachinePool"))
	for _, workers := range groups {
		if fault, found := versionSkew(after, workers); found {
			findings = append(findings, workers.Attach(fault))
		}
	}
	return append(findings, nodeFaults(after)...)
}

// versionSkew compares a group of workers with Kubernetes' policy for a kubelet and its API server.
func versionSkew(set *kinds.Set, workers *kinds.Member) (finding.Finding, bool) {
	own := parseVersion(workers.Text("spec", "template", "spec", "version"))
	plane, version := controlPlaneVersion(set, ClusterOf(set, workers))
	if own == nil || version == nil || own.Major() != version.Major() {
		return finding.Finding{}, false
	}
	allowed := uint64(3)
	if own.Minor() < 25 {
		allowed = 2
	}
	fault := finding.Finding{
		Code: finding.VersionSkew, Path: tree.Path("spec.template.spec.version"), Refusal: finding.Never,
	}
	switch {
	case own.Minor() > version.Minor():
		fault.Message = "is a newer minor version than " + plane.ID.String() + " has, so no machine will join"
		fault.Hint = "upgrade the control plane first"
	case own.Minor()+allowed < version.Minor():
		fault.Message = fmt.Sprintf("is %d minor versions behind %s, and Kubernetes supports at most %d",
			version.Minor()-own.Minor(), plane.ID, allowed)
		fault.Hint = "upgrade these workers before the control plane goes further"
	}
	return fault, fault.Message != ""
}

// controlPlaneVersion returns the version of a Cluster's control plane and the object that gives it, or nils.
func controlPlaneVersion(set *kinds.Set, member *kinds.Member) (*kinds.Member, *semver.Version) {
	if member == nil {
		return nil, nil
	}
	cluster := asCluster(member.Object)
	switch {
	case cluster == nil:
		return nil, nil
	case cluster.Spec.Topology.IsDefined():
		return member, parseVersion(cluster.Spec.Topology.Version)
	}
	// Every provider of control planes has the version in this field.
	plane := set.Resolve(target(member, cluster.Spec.ControlPlaneRef))
	if plane == nil {
		return nil, nil
	}
	return plane, parseVersion(plane.Text("spec", "version"))
}
