// Package review pairs two snapshots, once: app with app, and object with object for each cluster. The rules for
// updates, the checks between objects, the effects and the diff all get the same pairs.
package review

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

// Review is a change, or one revision alone if Base is nil.
type Review struct {
	Now, Base *snapshot.Snapshot
	// Apps are in the order of their names.
	Apps     []*App
	Clusters []*Cluster
}

// App is an app in both revisions, and what has been found about it.
type App struct {
	Name string
	// Parent is the app that deploys this one, or nil.
	Parent *App
	// Now and Base are nil where the app was not found.
	Now, Base *snapshot.App
	// Set is the ApplicationSet that generated Base, as it is now. It has no Data if there is none.
	Set manifest.Object
	// Orphan is set by a plan if the Application leaves Git and stays in the cluster. LeavesOrphanedSet tells that its
	// set does so, and no longer generates it.
	Orphan            *snapshot.Orphan
	LeavesOrphanedSet bool
	// Unknown and UnknownAtBase say why nobody can tell whether the app exists where it was not found.
	Unknown, UnknownAtBase string
	// hider is the app that keeps either from being known.
	hider *snapshot.App
	// IsTouched tells that the change adds or removes the app, or changes its Application or a file that it may read,
	// or keeps it from being rendered.
	IsTouched bool
	Rules

	// Before and After are the objects that Argo CD applies. Before is empty unless the app can be compared.
	Before, After []*kinds.Member
	// Changes are the objects that differ.
	Changes []*Change
	// MovedOut are the changes of other apps that take up objects of this one.
	MovedOut []*Change
	// Earlier runs parallel to Now.Objects, and holds the earlier self of each that has changed. It may be nil.
	Earlier []manifest.Object

	validate.Inspection
	report.Plan
	// Counts is nil unless the app was compared.
	Counts *report.Changes
}

// Latest returns the app as it is now, or as it last was.
func (a *App) Latest() *snapshot.App { return cmp.Or(a.Now, a.Base) }

// IsUnchanged tells whether none of the inputs of the app's render differs from the base's.
func (a *App) IsUnchanged() bool {
	return a.Now != nil && a.Base != nil && a.Now.Render == a.Base.Render
}

// Warn adds a warning.
func (a *App) Warn(warning finding.Finding) {
	warning.Severity = finding.Warning
	a.Findings = append(a.Findings, warning)
}

// Rules say what an app's findings do.
type Rules struct {
	Levels finding.Levels
	Ignore []string
	// Loosened names what the change relaxes, and what therefore holds only after it.
	Loosened []string
}

// stricter returns the rules that hold for a change, which does not choose its own judge.
func stricter(now, base Rules) Rules {
	rules := Rules{Levels: now.Levels}
	if rules.Levels.Level = now.Levels.OfApp().AtLeast(base.Levels.OfApp()); rules.Levels.OfApp() != now.Levels.OfApp() {
		rules.Loosened = append(rules.Loosened, "validation: "+string(now.Levels.OfApp()))
	}
	for _, rule := range now.Ignore {
		if slices.Contains(base.Ignore, rule) {
			rules.Ignore = append(rules.Ignore, rule)
		} else {
			rules.Loosened = append(rules.Loosened, "ignore: "+rule)
		}
	}
	return rules
}

// Unavailable returns the failure of the app, or of what hides it, that says nothing about the app. It is nil if
// neither revision met one.
func (a *App) Unavailable() *finding.Failure {
	for _, app := range []*snapshot.App{a.Now, a.Base, a.hider} {
		if app != nil && app.Cause() == finding.Unavailable {
			isUnavailable := func(f *finding.Failure) bool { return f.Cause == finding.Unavailable }
			return app.Failures[slices.IndexFunc(app.Failures, isUnavailable)]
		}
	}
	return nil
}

// New pairs the apps, and then their objects. rulesOf gives those of an app's own settings.
func New(now, base *snapshot.Snapshot, rulesOf func(*snapshot.App) Rules) *Review {
	r := &Review{Now: now, Base: base}
	r.pairApps()
	byName, current := map[string]*App{}, now.ByID()
	for _, a := range r.Apps {
		a.Name, a.Rules = a.Latest().Name, rulesOf(a.Latest())
		byName[a.Name] = a
		if base != nil {
			a.NotCompared = a.whyNotCompared()
			a.IsTouched = a.Now == nil || a.Base == nil || base.Touches(now, a.Now, a.Base) ||
				len(a.Base.Failures) == 0 && len(a.Now.Failures) > 0
		}
		if a.Base != nil && a.Base.ApplicationSet().Data != nil && current[a.Base.Node.Set().ID] != nil {
			a.Set = current[a.Base.Node.Set().ID].Node.Object
		}
		if a.Now != nil && a.Base != nil {
			a.Rules = stricter(a.Rules, rulesOf(a.Base))
		}
	}
	slices.SortFunc(r.Apps, func(a, b *App) int { return strings.Compare(a.Name, b.Name) })
	for _, a := range r.Apps {
		// A root may deploy itself, at once or by way of others.
		if parent := byName[a.Latest().Parent()]; parent != nil && !parent.descendsFrom(a) {
			a.Parent = parent
		}
	}
	r.pairObjects()
	return r
}

// pairApps leaves out the sets that were expanded, and the directories that only serve others.
func (r *Review) pairApps() {
	current, earlier := r.Now.ByID(), map[string]*snapshot.App{}
	if r.Base != nil {
		earlier = r.Base.ByID()
	}
	// A directory that did not render may have been a base and not an app.
	wasApp := func(app *snapshot.App) bool {
		return app != nil && app.IsApp() && !app.IsPart && (app.Node != nil || app.IsRendered())
	}
	for _, app := range r.Now.Apps {
		if app.IsPart && !wasApp(earlier[app.ID]) || !app.IsApp() && len(app.Failures) == 0 {
			continue
		}
		a := &App{Now: app, Base: earlier[app.ID]}
		if r.Base != nil && a.Base == nil {
			a.hider, a.UnknownAtBase = r.Base.MayHide(app, earlier)
			if app.IsAddon() && earlier[app.Addon.Of.ID] != nil && !earlier[app.Addon.Of.ID].IsRendered() {
				a.hider = earlier[app.Addon.Of.ID]
				a.UnknownAtBase = "it is installed by " + a.hider.Name + ", which is not rendered"
			}
		}
		r.Apps = append(r.Apps, a)
	}
	if r.Base == nil {
		return
	}
	for _, app := range r.Base.Apps {
		hidesApps := app.Node != nil && app.Node.IsSet() && app.Node.Parent == nil && len(app.Failures) > 0
		if current[app.ID] == nil && (wasApp(app) || hidesApps) {
			a := &App{Base: app}
			a.hider, a.Unknown = r.Now.MayHide(app, current)
			r.Apps = append(r.Apps, a)
		}
	}
}

func (a *App) descendsFrom(other *App) bool {
	return a == other || a.Parent != nil && a.Parent.descendsFrom(other)
}

func (a *App) whyNotCompared() string {
	switch {
	case a.Unknown != "":
		return "not rendered: " + a.Unknown
	case a.Now != nil && !a.Now.IsRendered():
		return "not rendered: " + a.Now.Trouble()
	case a.Base != nil && !a.Base.IsRendered():
		return "not rendered at the base: " + a.Base.Trouble()
	case a.UnknownAtBase != "":
		return "not rendered at the base: " + a.UnknownAtBase
	case a.Now != nil && a.Base != nil:
		return a.Now.UnseenChange(a.Base.Draft)
	}
	return ""
}
