package snapshot

import (
	"github.com/argocdcmp/argocd-cmp/internal/argocd/fleet"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
)

// List returns each app that is selected, after its parent. It also tells whether a file, an ApplicationSet or a limit
// keeps apps from being listed.
func (s *Snapshot) List() (listed []report.Listed, isPartial bool) {
	var visit func(nodes []*fleet.Node, depth int)
	visit = func(nodes []*fleet.Node, depth int) {
		for _, node := range nodes {
			app, below := s.appOf(node), depth
			if s.loader.Selects(app) {
				listed, below = append(listed, app.listed(depth)), depth+1
			}
			isPartial = isPartial || node.Limit != nil || !node.IsApp() && app.Cause() > finding.Skipped
			visit(node.Children, below)
		}
	}
	visit(s.fleet.Roots, 0)
	return listed, isPartial
}

func (a *App) listed(depth int) report.Listed {
	node := a.Node
	item := report.Listed{
		Name: a.Name, Kind: node.Object.Text("kind"), Parent: a.Parent(), Depth: depth,
		File: node.At.File, Line: node.At.Line,
	}
	if set := node.Set(); set != nil {
		item.ApplicationSet = set.Name
	}
	if a.Cause() == finding.Skipped {
		item.Skipped = a.Trouble()
	} else {
		item.NotRendered = a.Trouble()
	}
	if node.IsApp() {
		item.Sources, item.Destination = node.Application.Sources(), &node.Application.Destination
		item.Application, _ = redact.Uncover(nil, new(redact.Redactor).Cover(node.Object, nil)).To.(map[string]any)
	}
	return item
}
