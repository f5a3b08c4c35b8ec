package plan

import (
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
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
	} else if a.Now == nil && !isDirectory(a.Base) {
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

// warnOfPrunedApplications is for the apps that go with an object, which this run need not know of.
func (p *planner) warnOfPrunedApplications(a *review.App) {
	for _, c := range a.Changes {
		if c.IsDeleted() && lossWith(c.Before) != "" {
			p.warnOfPruning(a, c, lossWith(c.Before))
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
