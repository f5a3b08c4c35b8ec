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
	if slices.ContainsFunc(a.Findings, func(draft finding.Finding) bool { return draft.Code == finding.PrunedObject && *draft.Object == ref }) {
		return
	}
	message := kinds.MessagePruned
	if a.Now == nil && !isDirectory(a.Base) {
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
		switch {
		case !c.IsDeleted():
		case c.Before.Is(argoGroup, "Application") && cascades(c.Before.Object):
			p.warnOfPruning(a, c, "it has the resources finalizer, so all that it deploys would be deleted too")
		case c.Before.Is(argoGroup, "ApplicationSet") && setCascades(c.Before.Object):
			p.warnOfPruning(a, c, "its Applications and all that they deploy would be deleted too")
		}
	}
}

// warnOfUnknownLoss is for a removed app whose objects are not known.
func warnOfUnknownLoss(a *review.App) {
	if !isDirectory(a.Base) && cascading(a, manifest.Object{}).Kept == "" {
		a.Warn(finding.Finding{
			Code: finding.PrunedObject, Object: new(a.Base.Application().Ref()),
			Message: "is removed, so Argo CD would delete all that it deploys",
		})
	}
}
