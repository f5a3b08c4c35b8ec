package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/review"
)

// checkBuildOptions names the flags that kustomize.buildOptions was taken to have. An app that the base deploys is
// evidence of a flag, so only the change that first needs one gets a warning.
func (r *run) checkBuildOptions(apps []*review.App) {
	type flagIn struct{ home, flag string }
	inUse := map[flagIn]bool{}
	for _, a := range r.Apps {
		if a.Base != nil && a.Base.Node != nil {
			for _, flag := range a.Base.AssumedFlags {
				inUse[flagIn{a.Base.Node.Home, flag}] = true
			}
		}
	}
	var assumed []string
	for _, a := range apps {
		for _, flag := range a.Now.AssumedFlags {
			assumed = append(assumed, flag)
			if r.Base != nil && a.NotCompared == "" && !inUse[flagIn{a.Now.Node.Home, flag}] {
				const message = "it does not render unless kustomize.buildOptions has %s, which no app needed before"
				a.Warn(finding.Finding{
					Code: finding.SyncRefused, Message: fmt.Sprintf(message, flag),
					Hint: "see that argocd-cm has it, and say so with --kustomize-build-options",
				})
			}
		}
	}
	if len(assumed) > 0 {
		list := strings.Join(slices.Compact(slices.Sorted(slices.Values(assumed))), " ")
		r.footnotes = append(r.footnotes,
			"assumed that kustomize.buildOptions has "+list+"; --kustomize-build-options says what it has")
	}
}
