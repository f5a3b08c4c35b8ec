package plan

import (
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
)

const argoGroup = "argoproj.io"

// warnOfPruning gives an object one warning, however many effects its deletion has.
func (a *app) warnOfPruning(removal *change, loss string) {
	ref := a.refOf(removal.before)
	if slices.ContainsFunc(a.Pruned, func(draft finding.Finding) bool { return *draft.Object == ref }) {
		return
	}
	message := kinds.MessagePruned
	if a.Now == nil && !isDirectory(a.Base) {
		message = "is no longer rendered, so Argo CD would prune it along with its Application"
	}
	a.Pruned = append(a.Pruned, finding.Finding{
		Severity: finding.Warning,
		Code:     finding.PrunedObject,
		Object:   &ref,
		Message:  message,
		Hint:     loss,
		// Its line would be one of the old revision.
		File: removal.before.Origin.Locate(nil).File,
	})
}

// warnOfPrunedApplications is for the apps that go with an object, which this run need not know of.
func (a *app) warnOfPrunedApplications() {
	for _, c := range a.changes {
		switch {
		case !c.isDeleted():
		case c.before.Is(argoGroup, "Application") && cascades(c.before.Object):
			a.warnOfPruning(c, "it has the resources finalizer, so all that it deploys would be deleted too")
		case c.before.Is(argoGroup, "ApplicationSet") && setCascades(c.before.Object):
			a.warnOfPruning(c, "its Applications and all that they deploy would be deleted too")
		}
	}
}
