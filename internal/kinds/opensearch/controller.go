package opensearch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// This file has what the API server takes, and the operator's controller then drops or refuses.

func knownRoles() []string {
	return strings.Fields(`cluster_manager master data data_content data_hot data_warm data_cold data_frozen ingest ml
		remote_cluster_client transform search warm`)
}

func roleFaults(object manifest.Object) []finding.Finding {
	var faults []finding.Finding
	for path, role := range tree.Match(object.Data, "spec.nodePools[].roles[]") {
		// An empty role is how a pool asks for nodes that only coordinate.
		if name := tree.Text(role); name != "" && !slices.Contains(knownRoles(), name) {
			faults = append(faults, finding.Finding{
				Code: finding.IgnoredField, Path: path, Refusal: finding.Never,
				Message: "is no role that the operator knows, so the pool's nodes do not get it",
				Hint:    cmp.Or(kinds.DidYouMean(name, knownRoles()), "use one of "+strings.Join(knownRoles(), ", ")),
			})
		}
	}
	return faults
}

func versionFaults(before, after manifest.Object) []finding.Finding {
	from, fromErr := semver.NewVersion(before.Text("spec", "general", "version"))
	to, toErr := semver.NewVersion(after.Text("spec", "general", "version"))
	fault := finding.Finding{Code: finding.NeverWorks, Path: tree.Path("spec.general.version"), Refusal: finding.Never}
	switch {
	case fromErr != nil || toErr != nil:
		return nil
	case to.LessThan(from):
		fault.Message = "is older than before, and the operator refuses a downgrade"
		fault.Hint = "keep the version, or restore a snapshot into a new cluster"
	case to.Major() > from.Major()+1:
		fault.Message = "skips a major version, which the operator refuses"
		fault.Hint = "upgrade by one major version, let that end, and then go on"
	default:
		return nil
	}
	return []finding.Finding{fault}
}

func diskFaults(before, after manifest.Object) []finding.Finding {
	var faults []finding.Finding
	for path, pool := range tree.Match(after.Data, "spec.nodePools[]") {
		_, earlier := samePool(before, pool)
		old, size := claimSize(earlier), claimSize(pool)
		if earlier != nil && old != nil && size != nil && size.Cmp(*old) < 0 {
			faults = append(faults, finding.Finding{
				Code: finding.NeverWorks, Path: path.Key("diskSize"), Refusal: finding.Never,
				Message: "is smaller than before, so the operator deletes the pool's StatefulSet and fails to shrink its claims",
				Hint:    "add a pool with the smaller disks, let the shards move, and then remove this one",
			})
		}
	}
	return faults
}

// claimSize returns nil for a pool that has no claims, or whose size does not parse.
func claimSize(pool any) *resource.Quantity {
	if tree.Get(pool, "persistence") != nil && tree.Get(pool, "persistence", "pvc") == nil {
		return nil
	}
	written := "30Gi"
	if size := tree.Get(pool, "diskSize"); !tree.Blank(size) {
		written = fmt.Sprint(size)
	}
	size, err := resource.ParseQuantity(written)
	if err != nil {
		return nil
	}
	return &size
}
