package workloads

import (
	"cmp"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// autoscaler is a HorizontalPodAutoscaler, or KEDA's ScaledObject, which makes one.
type autoscaler struct {
	id          manifest.ID
	least, most int
}

// autoscalers holds each by the ID of its target.
type autoscalers map[manifest.ID]autoscaler

func autoscalersOf(set *kinds.Set) autoscalers {
	found := autoscalers{}
	for _, kind := range []struct {
		group, name, least, most  string
		defaultLeast, defaultMost int
	}{
		{"autoscaling", "HorizontalPodAutoscaler", "minReplicas", "maxReplicas", 1, 1},
		{"keda.sh", "ScaledObject", "minReplicaCount", "maxReplicaCount", 0, 100},
	} {
		for _, member := range set.OfKind(kind.group, kind.name) {
			count := func(key string, absent int) int {
				if value, isGiven := tree.Int(member.Data, "spec", key); isGiven {
					return value
				}
				return absent
			}
			ref := tree.Get(member.Data, "spec", "scaleTargetRef")
			group := manifest.Ref{APIVersion: cmp.Or(tree.Text(ref, "apiVersion"), "apps/v1")}.Group()
			target := member.Beside(group, cmp.Or(tree.Text(ref, "kind"), "Deployment"), tree.Text(ref, "name"))
			found[target] = autoscaler{member.ID, count(kind.least, kind.defaultLeast), count(kind.most, kind.defaultMost)}
		}
	}
	return found
}

// fixedReplicas finds a count in Git that Argo CD and the autoscaler would set in turn.
func fixedReplicas(target *kinds.Member, scaler autoscaler) []finding.Finding {
	path := manifest.Keys("spec", "replicas")
	replicas, isGiven := tree.Int(target.Data, "spec", "replicas")
	// No replicas is how a workload is switched off, and then the autoscaler rests.
	if !isGiven || replicas == 0 || scaler.least == replicas && scaler.most == replicas || isIgnored(target, path) {
		return nil
	}
	return []finding.Finding{{
		Code: finding.ReplicasConflict, Path: path,
		Message: "is also set by " + scaler.id.String() + ", so each sync undoes its scaling",
		Hint:    "leave replicas out, or list it under the Application's ignoreDifferences",
	}}
}

// isIgnored tells whether the Application may leave a field to the cluster.
func isIgnored(member *kinds.Member, path manifest.Path) bool {
	isPath := func(ignored manifest.Path) bool { return slices.Equal(ignored, path) }
	// An entry without paths goes by a field's manager, whom only the cluster knows.
	isByManager := func(entry apply.Ignored) bool {
		hasPaths := len(entry.JSONPointers)+len(entry.JQPathExpressions) > 0
		return !hasPaths && (entry.Kind == "*" || entry.Kind == member.ID.Kind)
	}
	policy := member.Policy
	return policy != nil && (slices.ContainsFunc(policy.IgnoredPaths(member.Object), isPath) ||
		slices.ContainsFunc(policy.IgnoreDifferences, isByManager))
}
