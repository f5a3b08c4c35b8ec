package clusterapi

import (
	"fmt"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
)

func between(before, after *kinds.Set) []finding.Finding {
	var findings []finding.Finding
	for _, c := range Clusters(after) {
		faults := ownOverlaps(c.Networks())
		if c.HasTopology() {
			old := Find(before, c.Member)
			faults = slices.Concat(c.topologyFaults(old), c.controlPlaneFaults(old), faults)
		}
		findings = append(findings, c.AttachAll(faults)...)
	}
	for _, g := range groupsOf(after) {
		if !g.ControlPlane && g.Member != g.cluster {
			findings = append(findings, g.Member.AttachAll(versionSkew(Find(after, g.cluster), g))...)
		}
		findings = append(findings, g.Member.AttachAll(g.sizeFaults)...)
	}
	return append(findings, nodeFaults(after)...)
}

func ownOverlaps(networks []Network) []finding.Finding {
	var faults []finding.Finding
	for i, network := range networks {
		for _, earlier := range networks[:i] {
			if network.Prefix.Overlaps(earlier.Prefix) {
				faults = append(faults, finding.Finding{
					Code: finding.NetworkOverlap, Path: network.Path, Refusal: finding.Never,
					Message: "overlaps the " + earlier.Use + " network in " + earlier.Path.String(),
					Hint:    "give pods and services ranges of their own",
				})
			}
		}
	}
	return faults
}

// versionSkew compares a group of workers with Kubernetes' policy for a kubelet and its API server. c may be nil.
func versionSkew(c *Cluster, g *Group) []finding.Finding {
	if c == nil {
		return nil
	}
	plane, own, version := c.Member, parseVersion(g.Version()), parseVersion(c.topology.Text("version"))
	// Every provider of control planes has the version in this field.
	named := c.set.Resolve(target(c.hub.Get("spec.controlPlaneRef"), c.ID.Namespace))
	if named != nil && !c.HasTopology() {
		plane, version = named, parseVersion(named.Text("spec", "version"))
	}
	if own == nil || version == nil || own.Major() != version.Major() {
		return nil
	}
	allowed := uint64(3)
	if own.Minor() < 25 {
		allowed = 2
	}
	fault := finding.Finding{Code: finding.VersionSkew, Path: g.version.path, Refusal: finding.Never}
	switch {
	case own.Minor() > version.Minor():
		fault.Message = "is a newer minor version than " + plane.ID.String() + " has, so no machine will join"
		fault.Hint = "upgrade the control plane first"
	case own.Minor()+allowed < version.Minor():
		fault.Message = fmt.Sprintf("is %d minor versions behind %s, and Kubernetes supports at most %d",
			version.Minor()-own.Minor(), plane.ID, allowed)
		fault.Hint = "upgrade these workers before the control plane goes further"
	default:
		return nil
	}
	return []finding.Finding{fault}
}
