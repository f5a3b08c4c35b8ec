package check

import (
	"cmp"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/fleet"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

// checkRoots looks at the Applications and ApplicationSets that no app renders, since nothing else validates them.
// What is found in a set is reported under the first of its apps.
func (r *run) checkRoots() {
	seen := map[*fleet.Node]bool{}
	for _, a := range r.selected {
		// An app that has failed has a finding already, which may be about the same field.
		if a.Now == nil || a.Now.Node == nil || len(a.Now.Failures) > 0 {
			continue
		}
		root := cmp.Or(a.Now.Node.Set(), a.Now.Node)
		if root.Parent == nil && !root.DeploysItself && !seen[root] {
			seen[root] = true
			checkRootFields(a, root.Object)
		}
	}
}

// checkRootFields warns about unknown fields and wrong types, and no more. Nothing tells how a root reaches its
// cluster, and it may be completed on the way.
func checkRootFields(a *review.App, root manifest.Object) {
	found, err := validate.Inspect([]manifest.Object{root}, validate.Options{Level: a.Levels.Level, Floor: a.Levels.Floor})
	if err != nil {
		a.Warn(incomplete(root.Ref().String()+" is not validated", err.Error()))
	}
	for _, f := range found.Findings {
		if f.Code == finding.UnknownField || f.Code == finding.WrongType {
			a.Warn(f)
		}
	}
}
