package check

import (
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/fleet"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// hidden lists the fields of the app's objects that depend on a stand-in for an encrypted value.
func (v *version) hidden() pipeline.Hidden {
	if v == nil || v.render == nil {
		return nil
	}
	return v.render.Hidden
}

// stoodIn lists the encrypted files that the app was rendered without.
func (v *version) stoodIn() []string {
	if v.render == nil {
		return nil
	}
	return v.render.StoodIn
}

// screen drops the findings that rest on a stand-in, and masks the stand-ins in the others. A worker has done that
// for its validation, but not for what was found by comparing revisions or apps.
func (e *entry) screen() {
	e.found.Findings = slices.DeleteFunc(e.found.Findings, e.now.hidden().Plus(e.base.hidden()).Explains)
	mask := func(text string) string { return sops.ReplaceStandIns(text, redact.Mask) }
	for i := range e.found.Findings {
		e.found.Findings[i].Mask(mask)
	}
}

// mayResolve tells whether a reference that seems to dangle may lead to an object whose name is encrypted.
func (c *cluster) mayResolve(f finding.Finding) bool {
	isCandidate := func(object manifest.Object) bool {
		ref := object.Ref()
		return sops.IsStandIn(ref.Namespace+ref.Name) && f.Target.Kind == ref.Kind
	}
	return f.Code == finding.DanglingReference &&
		slices.ContainsFunc(c.now, func(app kinds.App) bool { return slices.ContainsFunc(app.Objects, isCandidate) })
}

// hasStandIns tells whether an Application, or anything that deploys it, depends on an encrypted value.
func (t *tree) hasStandIns(node *fleet.Node) bool {
	versions := t.byID()
	for ; node.Parent != nil; node = node.Parent {
		if len(versions[node.Parent.ID].hidden()[node.Object.Ref()]) > 0 {
			return true
		}
	}
	return false
}
