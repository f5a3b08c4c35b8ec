package controller

import (
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// filter is an entry of resource.exclusions or resource.inclusions. An empty list matches all.
type filter struct{ APIGroups, Kinds, Clusters []string }

// coreExclusions are the kinds that every Argo CD excludes.
func coreExclusions() []filter {
	return []filter{
		{APIGroups: []string{"events.k8s.io", "metrics.k8s.io"}},
		{APIGroups: []string{""}, Kinds: []string{"Event"}},
		{APIGroups: []string{"coordination.k8s.io"}, Kinds: []string{"Lease"}},
	}
}

func readFilters(setting string) (filters []filter) {
	_ = yaml.Unmarshal([]byte(setting), &filters) // What cannot be read excludes nothing that we know of.
	return filters
}

// isExcluded warns of an object whose kind Argo CD drops before it looks at the project.
func (i *inspection) isExcluded(member *kinds.Member) bool {
	lists := func(patterns []string, text string) bool {
		return len(patterns) == 0 ||
			slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, text) })
	}
	isForCluster := func(f filter) bool { return lists(f.Clusters, i.cluster.Server) }
	hasKind := func(f filter) bool {
		return lists(f.APIGroups, member.ID.Group) &&
			(len(f.Kinds) == 0 || slices.Contains(f.Kinds, "*") || slices.Contains(f.Kinds, member.ID.Kind))
	}
	excludes := func(f filter) bool { return isForCluster(f) && hasKind(f) }
	includes := func(f filter) bool { return (isForCluster(f) || i.cluster.Server == "") && hasKind(f) }
	inclusions, reason := i.instance.inclusions, ""
	switch {
	case slices.ContainsFunc(coreExclusions(), excludes):
		reason = "it excludes that kind everywhere"
	case slices.ContainsFunc(i.instance.exclusions, excludes):
		reason = argocd.Exclusions + " of argocd-cm has that kind"
	case slices.ContainsFunc(inclusions, isForCluster) && !slices.ContainsFunc(inclusions, includes):
		reason = argocd.Inclusions + " of argocd-cm lacks that kind"
	default:
		return false
	}
	i.add(member.Object, finding.Finding{
		Code: finding.NeverSynced, Path: manifest.Keys("kind"),
		Message: "Argo CD applies no " + member.ID.Kind + ", since " + reason,
	})
	return true
}
