package check

import (
	"cmp"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/fleet"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

// inspectRoots looks at the Applications and ApplicationSets that no app renders, since nothing else validates them.
// What is found in a set is reported under the first of its apps.
func (r *run) inspectRoots(entries []*entry) {
	seen := map[*fleet.Node]bool{}
	for _, e := range entries {
		// An app that is not sound has a finding already, which may be about the same field.
		if !e.selected || e.now == nil || e.now.node == nil || !e.now.isSound() {
			continue
		}
		root := cmp.Or(e.now.node.Set(), e.now.node)
		if root.Parent == nil && !root.DeploysItself && !seen[root] {
			seen[root] = true
			e.warnOfSlips(root.Object, r.options(e))
		}
	}
}

// warnOfSlips keeps to the names and types of fields, and to warnings. Nothing tells how a root reaches its cluster,
// and it may be completed on the way.
func (e *entry) warnOfSlips(root manifest.Object, levels validate.Options) {
	found, err := validate.Inspect([]manifest.Object{root}, validate.Options{Level: levels.Level, Floor: levels.Floor})
	if err != nil {
		e.warn(incomplete(root.Ref().String()+" is not validated", err.Error()))
	}
	for _, draft := range found.Findings {
		if draft.Code == finding.UnknownField || draft.Code == finding.WrongType {
			draft.Severity = finding.Warning
			e.found.Findings = append(e.found.Findings, draft)
		}
	}
}
