package snapshot

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/fleet"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot/worker"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lists"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

// One plans the one app that the request means: its directory, the Application or addon that Names selects, or the
// only one that there is to choose. Finding a child takes a render of the apps above it. The plan can be rendered, with
// Planner.Network, until the Loader is closed. isStandIn is set if an encrypted value of a parent went into it.
func (l *Loader) One() (planned argocd.App, isStandIn bool, err error) {
	s, err := l.workTree()
	if err != nil {
		return planned, false, err
	}
	defer l.Pool.Close()
	if len(l.applications) > 0 {
		if err := l.followAll(s.hasFoundOne, s); err != nil {
			return planned, false, err
		}
	}
	if l.mayNameAddon() && !slices.ContainsFunc(s.Apps, l.Selects) {
		planned, err = s.oneOther()
		return planned, false, err
	}
	if len(s.Apps) == 0 && len(l.Applications) == 0 {
		l.rename()
		app := s.directory(l.dirs[0])
		s.renderDirectories([]*App{app})
		if len(app.App.Sources) == 0 {
			return planned, false, app.Failures[0]
		}
		return app.App, false, nil
	}

	if err := l.selector.requireMatches(s.Apps); err != nil {
		return planned, false, err
	}
	meant := l.meant(s.fleet)
	if len(meant) != 1 {
		return planned, false, s.explainChoice(meant)
	}
	node := meant[0]
	if l.Discover && len(l.selector) == 0 {
		l.Notes = append(l.Notes, "this is about the root "+node.OwnName()+"; --name chooses an app that it deploys")
	}
	app := &App{Node: node}
	if app.fail(node.Failure); node.Failure == nil {
		task := renderTask{Planner: s.plannerOf(node, s.fleet.InstanceOf(node)), Application: node.Object, OnlyPlan: true}
		if !l.OnDisk {
			task.Planner.ClusterAPIs = s.apisOf(s.appOf(node))
		}
		answer, failure := worker.Ask(l.Pool, task)
		planned = answer.App
		app.fail(failure)
	}
	if len(app.Failures) > 0 {
		return planned, false, app.Failures[0]
	}
	for ; node.Parent != nil && !isStandIn; node = node.Parent {
		isStandIn = len(s.appOf(node.Parent).Guessed[node.Object.Ref()]) > 0
	}
	return planned, isStandIn, nil
}

// oneOther plans the addon, or the directory, that --name selects.
func (s *Snapshot) oneOther() (argocd.App, error) {
	l := s.loader
	if err := l.addOtherApps(s); err != nil {
		return argocd.App{}, err
	}
	all := slices.Concat(s.Apps, s.UncheckedAddons)
	if err := l.selector.requireMatches(all); err != nil {
		return argocd.App{}, err
	}
	meant := lists.Filter(all, l.selector.names)
	switch {
	case len(meant) > 1:
		return argocd.App{}, fmt.Errorf("--name selects both %s and %s; choose one", meant[0].Name, meant[1].Name)
	case len(meant[0].Failures) > 0:
		return argocd.App{}, meant[0].Failures[0]
	}
	return meant[0].App, nil
}

// meant returns the apps that --name selects. Without it they are the roots, or else what the sets generate.
func (l *Loader) meant(all *fleet.Fleet) []*fleet.Node {
	isOther := func(node *fleet.Node) bool { return !node.IsApp() || !l.selector.matches(node) }
	if roots := slices.DeleteFunc(slices.Clone(all.Roots), isOther); len(l.selector) == 0 && len(roots) > 0 {
		return roots
	}
	return slices.DeleteFunc(slices.Clone(all.Nodes), isOther)
}

// hasFoundOne ends the walk early, unless an app that is yet to be rendered might deploy the match in another form,
// or install an API that it asks for.
func (s *Snapshot) hasFoundOne(all *fleet.Fleet) bool {
	l, meant := s.loader, s.loader.meant(all)
	if len(meant) == 0 || len(s.starts) > 0 {
		return false
	}
	if app := s.appOf(meant[0]); !l.OnDisk && (app.from == nil || !app.Asked.IsAnsweredBy(app.apis)) {
		return false
	}
	return !workspace.IsDir(l.onDisk(l.applications[0])) || len(all.Roots) == 1 || meant[0].Root().DeploysItself
}

func (s *Snapshot) explainChoice(meant []*fleet.Node) error {
	first := s.loader.applications[0]
	named := path.Join(s.root(first).Label, first.name)
	if len(meant) > 1 {
		const shown = 10
		var names []string
		for _, node := range meant[:min(len(meant), shown)] {
			names = append(names, node.Name)
		}
		if len(meant) > shown {
			names = append(names, "and more, which cmp apps lists")
		}
		return fmt.Errorf("%s holds %d Applications; choose one with --name: %s",
			named, len(meant), strings.Join(names, ", "))
	}
	reason := "it has only ApplicationSets, and none that is selected generates one"
	for _, app := range s.Apps {
		reason = cmp.Or(app.Trouble(), reason)
	}
	return fmt.Errorf("%s gives no Application: %s", named, reason)
}
