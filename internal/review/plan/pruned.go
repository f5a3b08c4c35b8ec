package plan

import (
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/appset"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/clusterapi"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

const argoGroup = "argoproj.io"

// warnOfPruning gives an object one warning, however many effects its deletion has.
func (p *planner) warnOfPruning(a *review.App, removal *review.Change, loss string) {
	ref := p.refOf(removal.Before)
	isSame := func(f finding.Finding) bool { return f.Code == finding.PrunedObject && *f.Object == ref }
	if slices.ContainsFunc(a.Findings, isSame) {
		return
	}
	message := kinds.MessagePruned
	if a.Base.IsAddon() {
		message = "is no longer rendered, so Helm would delete it"
	} else if a.Now == nil && a.Orphan == nil && !isDirectory(a.Base) {
		message = "is no longer rendered, so Argo CD would prune it along with its Application"
	}
	a.Findings = append(a.Findings, finding.Finding{
		Severity: finding.Warning,
		Code:     finding.PrunedObject,
		Object:   &ref,
		Message:  message,
		Hint:     loss,
		// Its line would be one of the old revision.
		File: removal.Before.Origin.Locate(nil).File,
	})
}

// reportAffectedApps is for the apps that go with an object, which this run need not know of, or that cannot do
// without it.
func (p *planner) reportAffectedApps(a *review.App) {
	for _, c := range a.Changes {
		if c.IsDeleted() && lossWith(c.Before) != "" {
			p.warnOfPruning(a, c, lossWith(c.Before))
		}
		if c.Before != nil && c.Kept == "" && !isDirectory(c.From.Base) {
			p.refuseStrandedApps(c)
		}
	}
}

// lossWith says what goes with an Application or an ApplicationSet. It is empty for all else.
func lossWith(member *kinds.Member) string {
	switch {
	case member.Is(argoGroup, "Application") && cascades(member.Object):
		return "it has the resources finalizer, so all that it deploys would be deleted too"
	case member.Is(argoGroup, "ApplicationSet") && setCascades(member.Object):
		return "its Applications and all that they deploy would be deleted too"
	}
	return ""
}

// warnOfUnknownLoss is for a removed app whose objects are not known.
func warnOfUnknownLoss(a *review.App) {
	if !isDirectory(a.Base) && !a.Base.IsAddon() && cascading(a, manifest.Object{}).Kept == "" {
		a.Warn(finding.Finding{
			Code: finding.PrunedObject, Object: new(a.Base.Application().Ref()),
			Message: "is removed, so Argo CD would delete all that it deploys",
		})
	}
}

// refuseStrandedApps fails the apps that still name a project or a cluster which a change takes away.
func (p *planner) refuseStrandedApps(c *review.Change) {
	for field, value := range offers(c.Before) {
		// An ExternalSecret or the like may make the Secret from now on.
		standsIn := func(member *kinds.Member) bool {
			makesSecret := field != "spec.project" && member.ID.Group != "" && strings.HasSuffix(member.ID.Kind, "Secret")
			return member.ID.Namespace == c.Before.ID.Namespace && (makesSecret || offers(member)[field] == value)
		}
		home := c.From.Base.Cluster
		keeps := func(a *review.App) bool { return a.Latest().Cluster == home && slices.ContainsFunc(a.After, standsIn) }
		if slices.Contains([]string{"", appset.InClusterName, appset.InClusterServer}, value) ||
			c.Before.ID.Namespace != p.Now.InstanceIn(home).Namespace || slices.ContainsFunc(p.Apps, keeps) {
			continue
		}
		for _, a := range p.Apps {
			if a.Now == nil || isDirectory(a.Now) || a.Now.IsAddon() || a.Now.Node.Home != home {
				continue
			}
			user, path := a.Now.Node.Object, strings.Split(field, ".")
			if a.Now.Node.IsSet() {
				// A set is among the apps only if some of its Applications are not known.
				path = append([]string{"spec", "template"}, path...)
			}
			if user.Text(path...) == value {
				a.Findings = append(a.Findings, finding.Finding{
					Code: finding.SyncRefused, Severity: finding.Error, Path: manifest.Keys(path...),
					Object: new(user.Ref()), Origin: user.Origin,
					Message: "this change takes it from Argo CD with " + c.Before.ID.String() + ", so the app cannot sync",
					Hint:    "keep that object as it was, or change the " + user.Text("kind") + " too",
				})
			}
		}
	}
}

// refuseClassesInUse fails an app that deletes a ClusterClass while a Cluster that stays still names it.
func (p *planner) refuseClassesInUse(cl *cluster, before, after *kinds.Set) {
	for _, c := range cl.Changes {
		if !c.IsDeleted() {
			continue
		}
		refuse := func(user *kinds.Member, when, hint string) {
			c.From.Findings = append(c.From.Findings, finding.Finding{
				Code: finding.WebhookClusterClass, Severity: finding.Error, Object: new(p.refOf(c.Before)), Hint: hint,
				Message: "is no longer rendered, but Cluster API refuses to delete it while " + user.ID.String() + when,
				File:    c.Before.Origin.Locate(nil).File,
			})
		}
		stays := func(user *kinds.Member) bool { return user.App == c.From.Name && after.Get(user.ID) != nil }
		former := clusterapi.UsersOf(before, c.Before.ID)
		if users := clusterapi.UsersOf(after, c.Before.ID); users != nil {
			refuse(users[0], " uses it", "keep it until no Cluster names it")
			isRepeat := func(f finding.Finding) bool { return f.Target != nil && *f.Target == c.Before.ID }
			for _, user := range users {
				p.byName[user.App].Findings = slices.DeleteFunc(p.byName[user.App].Findings, isRepeat)
			}
		} else if i := slices.IndexFunc(former, stays); i >= 0 && prunesFirst(c) {
			refuse(former[i], " uses it, and Argo CD prunes before it applies",
				"remove it in a later change, or give the Application the sync option PruneLast=true")
		}
	}
}

// prunesFirst tells whether a sync is sure to prune an object before it applies any other. Waves may change that,
// and so may whoever syncs by hand.
func prunesFirst(c *review.Change) bool {
	hasWave := func(member *kinds.Member) bool {
		step, isApplied := apply.FirstStep(member.Object)
		return isApplied && step.Wave != 0 && !apply.IsHook(member.Object)
	}
	now := c.From.Now
	return now != nil && !now.IsAddon() && !isDirectory(now) && c.Note == "" &&
		policyOf(now).Option(c.Before.Object, "PruneLast") != "true" &&
		!slices.ContainsFunc(slices.Concat(c.From.Before, c.From.After), hasWave)
}

// offers returns the values by which Applications name a project or a cluster's Secret, by their fields.
func offers(member *kinds.Member) map[string]string {
	if cluster, isCluster := appset.ClusterOf(member.Object); isCluster {
		return map[string]string{"spec.destination.name": cluster.Name, "spec.destination.server": cluster.Server}
	} else if member.Is(argoGroup, "AppProject") {
		return map[string]string{"spec.project": member.ID.Name}
	}
	return nil
}
