package check

import (
	"reflect"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/fleet"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

// unrendered is an Application or an ApplicationSet that is among no app's objects. As that object's origin, it leads
// a finding back to the app.
type unrendered struct {
	manifest.Origin
	node *fleet.Node
	app  *review.App
}

// checkRoots validates the roots and the generated Applications, since nothing else does. What is found in a set is
// reported under the first of its apps.
func (r *run) checkRoots() {
	var objects []manifest.Object
	var apps []*review.App
	seen := map[*fleet.Node]bool{}
	for _, a := range r.selected {
		// An app that has failed has a finding already, which may be about the same field.
		if !hasApplication(a) || a.Now.Node.Failure != nil || a.Now.Cause() > finding.Skipped {
			continue
		}
		for _, node := range []*fleet.Node{a.Now.Node.Set(), a.Now.Node} {
			if node != nil && !seen[node] && (node.Parent == nil && !node.DeploysItself || node.Set() != nil) {
				object := manifest.Object{Data: node.Object.Data, Origin: unrendered{node.Object.Origin, node, a}}
				objects, apps, seen[node] = append(objects, object), append(apps, a), true
			}
		}
	}
	if len(objects) == 0 {
		return
	}
	found, err := validate.Inspect(objects, validate.Options{Floor: r.loader.Operator.Validation.Levels().Floor})
	if err != nil {
		apps[0].Warn(finding.Incomplete("the Applications are not validated", err.Error()))
	}
	for _, f := range found.Findings {
		if of, isOwn := f.Origin.(unrendered); isOwn && of.counts(f) {
			f.Origin, f.Level = of.Origin, of.app.Levels.Of(of.node.Object)
			of.app.Findings = append(of.app.Findings, f)
		}
	}
}

// counts leaves out what is reported elsewhere, and what a kustomization may yet complete.
func (u unrendered) counts(f finding.Finding) bool {
	switch set := u.node.Set(); {
	case f.Code == finding.DuplicateObject:
		return false
	case f.Code == finding.MissingField && slices.Contains([]string{"spec.project", "spec.destination"}, f.Path.String()):
		// Argo CD's command line fills in the project, and the destination has a rule of its own.
		return false
	case u.node.IsInput:
		return f.Code == finding.UnknownField || f.Code == finding.WrongType
	case set != nil && f.Code != finding.InvalidMetadata:
		// The set's own validation has seen its template.
		written := tree.At(tree.Get(set.Object.Data, "spec", "template"), f.Path)
		isFilledIn := !reflect.DeepEqual(written, tree.At(u.node.Object.Data, f.Path))
		return isFilledIn && (written == nil || f.Code != finding.UnknownField && f.Code != finding.WrongType)
	}
	return true
}
