package snapshot

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/fleet"
	"github.com/argocdcmp/argocd-cmp/internal/sys/suggest"
)

// selector holds the values of --name. An empty one selects all apps.
type selector []pattern

type pattern struct {
	written string
	// whole matches a name as reports give it. own is for the part before the instance, which is known earlier.
	whole, own glob.Glob
}

func newSelector(names []string) (selector, error) {
	var patterns selector
	for _, written := range names {
		own, _, _ := strings.Cut(written, " (")
		wholeGlob, wholeErr := glob.Compile(written)
		ownGlob, ownErr := glob.Compile(own)
		if wholeErr != nil || ownErr != nil {
			return nil, fmt.Errorf("--name: %q is not a glob such as prod-*", written)
		}
		patterns = append(patterns, pattern{written, wholeGlob, ownGlob})
	}
	return patterns, nil
}

func (p pattern) matches(node *fleet.Node) bool {
	return slices.ContainsFunc([]string{node.Name, node.OwnName(), node.Application.Name}, p.whole.Match)
}

func (p pattern) names(app *App) bool {
	return p.whole.Match(app.Name) || app.Node != nil && !app.IsAddon() && p.matches(app.Node)
}

func (s selector) matches(node *fleet.Node) bool {
	return len(s) == 0 || slices.ContainsFunc(s, func(p pattern) bool { return p.matches(node) })
}

// Selects tells whether --name lets an app into the report. The others are there for what they tell about it.
func (l *Loader) Selects(app *App) bool {
	return len(l.selector) == 0 || app.IsAddon() && l.Selects(app.Addon.Of) || l.selector.names(app)
}

func (s selector) names(app *App) bool {
	return slices.ContainsFunc(s, func(p pattern) bool { return p.names(app) })
}

// mayMatch does not need the node's Name, which can change as more apps are found.
func (s selector) mayMatch(node *fleet.Node) bool {
	return slices.ContainsFunc(s, func(p pattern) bool {
		return p.own.Match(node.OwnName()) || p.own.Match(node.Application.Name)
	})
}

// rename takes --name for the name to render with, and tells whether it did. One with a slash, as in PARENT/ADDON,
// can only select.
func (l *Loader) rename() bool {
	if len(l.Names) == 0 || l.mayNameAddon() {
		return false
	}
	l.Planner.Name, l.Names, l.selector = l.Names[len(l.Names)-1], nil, nil
	return true
}

func (l *Loader) mayNameAddon() bool {
	return !l.OnDisk && slices.ContainsFunc(l.Names, func(name string) bool { return strings.Contains(name, "/") })
}

// renames tells whether --name is the name to render with. That is so where there is just one app, with another name.
func (s selector) renames(fleets []*fleet.Fleet) bool {
	nodes := fleets[0].Nodes
	if slices.ContainsFunc(fleets[len(fleets)-1].Nodes, s.matches) {
		return false
	}
	isLiteral := len(s) == 1 && glob.QuoteMeta(s[0].written) == s[0].written
	return isLiteral && len(nodes) == 1 && nodes[0].IsApp() && !s.matches(nodes[0])
}

// requireMatches refuses a pattern that selects nothing, since its app would seem to have passed.
func (s selector) requireMatches(apps []*App) error {
	for _, p := range s {
		if slices.ContainsFunc(apps, p.names) {
			continue
		}
		var names []string
		for _, app := range apps {
			name, _, _ := strings.Cut(app.Name, " (")
			names = append(names, name)
		}
		message := fmt.Sprintf("--name: no app is named %s", p.written)
		if near := suggest.Nearest(p.written, names); near != "" {
			return fmt.Errorf("%s; did you mean %s?", message, near)
		}
		if i := slices.IndexFunc(apps, func(app *App) bool { return len(app.Failures) > 0 }); i >= 0 {
			message += fmt.Sprintf(", unless it lies below one that is not rendered, such as %s (%s)",
				apps[i].Name, apps[i].Trouble())
		}
		return errors.New(message + "; cmp apps lists them")
	}
	return nil
}
