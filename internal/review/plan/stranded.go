package plan

import (
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/appset"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// refuseStrandedApps fails the apps that still name a project or a cluster which the owner's change takes away.
func (p *planner) refuseStrandedApps(owner *review.App) {
	for _, c := range owner.Changes {
		if c.Before == nil || c.Kept != "" || len(offers(c.Before)) == 0 {
			continue
		}
		for _, a := range p.Apps {
			if a.Now == nil || a.Now.Application().Data == nil || a.Now.Node.Home != c.From.Base.Cluster {
				continue
			}
			for _, o := range offers(c.Before) {
				if a.Now.Application().Text(strings.Split(o.field, ".")...) == o.value && !p.isOffered(o, c) {
					a.Findings = append(a.Findings, finding.Finding{
						Code: finding.SyncRefused, Severity: finding.Error, Path: manifest.Keys(strings.Split(o.field, ".")...),
						Object: new(a.Now.Application().Ref()), Origin: a.Now.Application().Origin,
						Message: "this change takes it from Argo CD with " + c.Before.ID.String() + ", so the app cannot sync",
						Hint:    "keep that object as it was, or change the Application too",
					})
				}
			}
		}
	}
}

// offer is a value that an Application may have in a field.
type offer struct{ field, value string }

func offers(member *kinds.Member) []offer {
	if member.Is(argoGroup, "AppProject") {
		return []offer{{"spec.project", member.ID.Name}}
	}
	cluster, _ := appset.ClusterOf(member.Object)
	all := []offer{{"spec.destination.name", cluster.Name}, {"spec.destination.server", cluster.Server}}
	// Argo CD's own cluster needs no Secret.
	return slices.DeleteFunc(all, func(o offer) bool {
		return slices.Contains([]string{"", appset.InClusterName, appset.InClusterServer}, o.value)
	})
}

// isOffered tells whether another object may stand in for a changed one, as an ExternalSecret does for a Secret.
func (p *planner) isOffered(o offer, c *review.Change) bool {
	standsIn := func(member *kinds.Member) bool {
		makesSecret := c.Before.Is("", "Secret") && member.ID.Group != "" && strings.HasSuffix(member.ID.Kind, "Secret")
		return slices.Contains(offers(member), o) || makesSecret && member.ID.Namespace == c.Before.ID.Namespace
	}
	return slices.ContainsFunc(p.Apps, func(a *review.App) bool {
		return a.Now != nil && a.Now.Cluster == c.From.Base.Cluster && slices.ContainsFunc(a.After, standsIn)
	})
}
