package plan

import (
	"maps"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/owners"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// addOwnApplication covers an Application that shows in no diff, because it is a root or is generated.
func (p *planner) addOwnApplication(a *review.App) {
	if a.Base == nil || a.Now == nil || isDirectory(a.Base) || isDirectory(a.Now) {
		return
	}
	if find(a.After, a.Now.Application()) != nil || a.Parent != nil && find(a.Parent.After, a.Now.Application()) != nil {
		return
	}
	a.Application = fieldsOf(p.settingsOf(a.Base.Application()), p.settingsOf(a.Now.Application()))
	if len(a.Application) == 0 || p.frozen[a] {
		return
	}
	before := kinds.NewSet(kinds.Scopes{}, kinds.App{Objects: []manifest.Object{a.Base.Application()}})
	after := kinds.NewSet(kinds.Scopes{}, kinds.App{Objects: []manifest.Object{a.Now.Application()}})
	for _, effect := range owners.Effects(before, after) {
		a.Effects = append(a.Effects, p.show(effect))
	}
}

// settingsOf leaves out the values that an Application hands to its tools. What they do shows in the objects, and
// they may be those of a Secret.
func (p *planner) settingsOf(application manifest.Object) map[string]any {
	spec := tree.Rewrite(nil, application.Data["spec"], func(at tree.Place, value any) any {
		isSource := at.Up(1) == "source" || at.Up(1) == "sources"
		switch key := at.Up(0); {
		case isSource && (key == "helm" || key == "kustomize" || key == "plugin" || key == "directory"):
			return nil
		case key == "repoURL" && value != nil:
			return redact.URL(tree.Text(value))
		}
		return value
	})
	metadata := maps.Clone(tree.Map(application.Data, "metadata"))
	maps.DeleteFunc(metadata, func(key string, _ any) bool { return key != "finalizers" })
	return p.redactor.Cover(manifest.Object{Data: map[string]any{"metadata": metadata, "spec": spec}}, nil)
}
