package check

import (
	"context"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/fleet"
	"github.com/argocdcmp/argocd-cmp/internal/report"
)

// List follows the Applications and validates nothing. It returns each app that is selected, after its parent.
// The fault is NotRendered if a file, an ApplicationSet or a limit keeps apps from being listed.
func (c Check) List(ctx context.Context) ([]report.Listed, Fault, error) {
	r, err := c.begin(ctx)
	if err != nil {
		return nil, NoFault, err
	}
	defer r.close()
	r.onlyRender = true
	f := &follower{run: r, tree: r.workTree()}
	if err := f.walk(nil); err != nil {
		return nil, NoFault, err
	}
	if err := r.selector.requireMatches(f.tree.versions); err != nil {
		return nil, NoFault, err
	}
	var (
		listed []report.Listed
		fault  Fault
		visit  func(nodes []*fleet.Node, depth int)
	)
	visit = func(nodes []*fleet.Node, depth int) {
		for _, node := range nodes {
			v, below := f.versionOf(node), depth
			if r.selector.matches(node) {
				listed, below = append(listed, v.listed(depth)), depth+1
			}
			if node.Limit != nil || !node.IsApp() && len(v.failures) > 0 {
				fault = NotRendered
			}
			visit(node.Children, below)
		}
	}
	visit(f.tree.fleet.Roots, 0)
	return slices.Clip(listed), fault, nil
}

func (v *version) listed(depth int) report.Listed {
	node := v.node
	item := report.Listed{Name: v.name, Depth: depth, File: node.At.File, Line: node.At.Line, Skipped: v.skipped()}
	item.Kind, item.Parent = node.Object.Text("kind"), v.parent()
	if set := node.Set(); set != nil {
		item.ApplicationSet = set.Name
	}
	if len(v.failures) > 0 {
		item.NotRendered = v.trouble()
	}
	if node.IsApp() {
		item.Sources, item.Destination = node.Application.Sources(), &node.Application.Destination
		item.Application = node.Object.Data
	}
	return item
}

// parent names the app that deploys this one, or the set that this one comes from. It is empty for a root.
func (v *version) parent() string {
	if v.node == nil || v.node.Deployer() == nil {
		return ""
	}
	return v.node.Deployer().Name
}
