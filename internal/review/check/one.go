package check

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/fleet"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
)

// One plans the one Application that Names selects, or the only one that there is to choose.
// Finding a child takes a render of the apps above it. The plan can be rendered until release is called.
func (c Check) One(ctx context.Context) (app pipeline.App, release func(), err error) {
	r, err := c.begin(ctx)
	if err != nil {
		return pipeline.App{}, nil, err
	}
	r.onlyRender = true
	app, err = r.one()
	r.pool.Close()
	if err != nil {
		r.Planner.Downloads.Close()
		return pipeline.App{}, nil, err
	}
	return app, r.Planner.Downloads.Close, nil
}

func (r *run) one() (pipeline.App, error) {
	f, err := r.followAll(r.hasFoundOne, nil)
	if err != nil {
		return pipeline.App{}, err
	}
	if err := r.selector.requireMatches(f.tree.versions); err != nil {
		return pipeline.App{}, err
	}
	meant := r.meant(f.tree.fleet)
	if len(meant) != 1 {
		return pipeline.App{}, r.explainChoice(f.tree, meant)
	}
	if meant[0].Err != nil {
		return pipeline.App{}, meant[0].Err
	}
	v := &version{node: meant[0]}
	err = f.plan(v, f.tree.fleet.InstanceOf(v.node))
	v.app.HasStandIns = f.tree.hasStandIns(v.node)
	return v.app, err
}

// meant returns the apps that --name selects. Without it they are the roots, or else what the sets generate.
func (r *run) meant(all *fleet.Fleet) []*fleet.Node {
	if roots := those(all.Roots, (*fleet.Node).IsApp); len(r.selector) == 0 && len(roots) > 0 {
		return roots
	}
	return those(all.Nodes, func(node *fleet.Node) bool { return node.IsApp() && r.selector.matches(node) })
}

// hasFoundOne ends the walk early, unless an app that is yet to be rendered might deploy the match in another form.
func (r *run) hasFoundOne(all *fleet.Fleet) bool {
	meant := r.meant(all)
	if len(meant) == 0 {
		return false
	}
	info, err := os.Stat(r.Applications[0])
	isOneFile := err == nil && !info.IsDir()
	return isOneFile || len(all.Roots) == 1 || meant[0].Root().DeploysItself
}

func (r *run) explainChoice(t *tree, meant []*fleet.Node) error {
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
			r.label(r.Applications[0]), len(meant), strings.Join(names, ", "))
	}
	reason := "it has only ApplicationSets, and none that is selected generates one"
	for _, v := range t.versions {
		reason = cmp.Or(v.trouble(), reason)
	}
	return fmt.Errorf("%s gives no Application: %s", r.label(r.Applications[0]), reason)
}

// followAll follows the Applications as they are now, and then those of the base, which may be nil.
func (r *run) followAll(enough func(*fleet.Fleet) bool, base *tree) (*follower, error) {
	now := &follower{run: r, tree: r.workTree()}
	if err := now.walk(enough); err != nil {
		return now, err
	}
	if base != nil {
		if err := (&follower{run: r, tree: base}).walk(nil); err != nil {
			return now, err
		}
	}
	if !r.selector.renames(now.tree, base) {
		return now, nil
	}
	r.Planner.Name, r.selector = r.Names[0], nil
	if base != nil {
		base.planner.Name, base.versions = r.Planner.Name, nil
	}
	return r.followAll(enough, base)
}
