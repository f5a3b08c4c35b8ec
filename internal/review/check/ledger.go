package check

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/argocdcmp/argocd-cmp/internal/review/experiment"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lists"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// state is what is known of a value. Of two, the greater holds.
type state int

const (
	unused state = iota
	// open waits for the search of further apps.
	open
	// unknown is for a value that goes to an app which cannot be searched.
	unknown
	used
)

// searches holds what apps do with their values. Two revisions of an app that share a render share its search.
type searches struct {
	mutex    sync.Mutex
	byRender map[*snapshot.Render]search
}

type search struct {
	usages []experiment.Usage
	// inline has the usages of the app's settings, by their keys.
	inline   map[string][]experiment.Usage
	isFailed bool
}

// add is safe for concurrent use.
func (s *searches) add(app *snapshot.App, usages []experiment.Usage, isFailed bool) {
	found := search{usages, map[string][]experiment.Usage{}, isFailed}
	for _, u := range usages {
		if u.Setting != "" {
			found.inline[u.Key.String()] = append(found.inline[u.Key.String()], u)
		}
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.byRender[app.Render] = found
}

// stateOf returns that of a value of which the app's search, if there is one, says nothing.
func (s *searches) stateOf(app *snapshot.App) state {
	switch found, isSearched := s.byRender[app.Render]; {
	case !app.IsRendered(), found.isFailed:
		return unknown
	case !isSearched:
		return open
	}
	return unused
}

// ledger brings together what the apps of one revision do with each value.
type ledger struct {
	*searches
	apps   []*snapshot.App
	family experiment.Family
	// readers are the apps that read or may read a file, by its name. siblings are those that one Application's
	// lines make, as a template's do.
	readers  map[string][]*snapshot.App
	siblings map[manifest.Position][]*snapshot.App
	verdicts map[written]*verdict
	// given holds the inline values of the apps that a root kustomization or chart makes.
	given map[*snapshot.App]map[string]any
}

// written is a value where it is written: in a file, or in the lines of an Application.
type written struct{ place, key string }

// verdict is what all apps do with a value.
type verdict struct {
	// Usage is that of the first app, with the cause that says the most.
	experiment.Usage
	state state
	// apps are those that get the value, and last is the one that gave the cause.
	apps  []*snapshot.App
	last  *snapshot.App
	needs map[*snapshot.App]bool
}

// newLedger takes a revision that may be nil.
func newLedger(s *snapshot.Snapshot, searched *searches) *ledger {
	l := &ledger{searches: searched}
	if s == nil {
		return l
	}
	l.readers, l.siblings = map[string][]*snapshot.App{}, map[manifest.Position][]*snapshot.App{}
	l.given = map[*snapshot.App]map[string]any{}
	l.apps, l.family = lists.Filter(s.Apps, func(app *snapshot.App) bool { return !app.IsPart }), experiment.FamilyOf(s)
	for _, app := range l.apps {
		// A set that was expanded has left the reading to its apps.
		if !app.IsApp() && len(app.Failures) == 0 {
			continue
		}
		for _, read := range app.Reads {
			if read.Whole {
				l.readers[read.Name] = append(l.readers[read.Name], app)
			}
		}
		if app.Node != nil {
			l.siblings[app.At()] = append(l.siblings[app.At()], app)
		}
		if app.Node != nil && l.family.Parent(app) == nil && app.Node.Root().Start != "" {
			l.given[app] = experiment.Inline(app.Application())
		}
	}
	return l
}

// judge gives a verdict on each value of the apps that are searched so far. A parent comes before its children.
func (l *ledger) judge() map[written]*verdict {
	l.verdicts = map[written]*verdict{}
	type handover struct {
		from *snapshot.App
		to   manifest.Ref
		key  string
	}
	isHanded := map[handover]bool{}
	for _, app := range l.apps {
		parent, receiver := l.family.Parent(app), experiment.Receiver(app)
		for _, u := range l.byRender[app.Render].usages {
			for _, sent := range u.Sent {
				isHanded[handover{app, sent.To, sent.Key.String()}] = true
			}
			id, others := written{u.File, u.Block(len(u.ID))}, l.readers[u.Name]
			switch {
			case u.Setting == "":
			case isHanded[handover{parent, receiver, u.Key.String()}]:
				// It is judged where the parent has it.
				continue
			case app.Node == nil:
				id.place = app.ID + " " + u.Setting
			default:
				id.place, others = app.At().String()+" "+u.Setting, l.siblings[app.At()]
			}
			v, isNew := l.verdicts[id], l.verdicts[id] == nil
			if isNew {
				v = &verdict{Usage: u}
				l.verdicts[id] = v
			}
			if l.follow(v, app, u); u.Setting != "" && parent != nil {
				l.consult(v, parent)
			}
			if v.state == unused && (l.isSharedGlobal(u) || l.isHandedRound(app, u)) {
				v.state = unknown
			}
			for i := 0; isNew && v.state < unknown && i < len(others); i++ {
				l.consult(v, others[i])
			}
		}
	}
	return l.verdicts
}

// isSharedGlobal tells whether an Application sets a global value that another app gets in the same way, and reads.
// A fleet hands such values to every app, whether or not it needs them.
func (l *ledger) isSharedGlobal(u experiment.Usage) bool {
	isUsed := func(other experiment.Usage) bool { return other.IsUsed }
	return u.Setting != "" && u.Key[0].Key == "global" && slices.ContainsFunc(l.apps, func(app *snapshot.App) bool {
		if l.stateOf(app) == open {
			// A run over some of the apps must not say more than one over all of them.
			spec := fmt.Sprint(app.Application().Data["spec"])
			return strings.Contains(spec, u.Key[len(u.Key)-1].Key+":") || strings.Contains(spec, u.Key.String())
		}
		return slices.ContainsFunc(l.byRender[app.Render].inline[u.Key.String()], isUsed)
	})
}

// isHandedRound tells whether a root gives a whole block to the apps of several templates alike. It is then the
// fleet's configuration, of which each app takes what it needs.
func (l *ledger) isHandedRound(app *snapshot.App, u experiment.Usage) bool {
	block, isGiven := l.given[app][u.Key[0].Key]
	return isGiven && u.Setting != "" && slices.ContainsFunc(l.apps, func(other *snapshot.App) bool {
		same, gets := l.given[other][u.Key[0].Key]
		return gets && other.At() != app.At() && other.Node.Root().Start == app.Node.Root().Start &&
			reflect.DeepEqual(same, block)
	})
}

// consult keeps a verdict open, or unknown, for as long as an app is not searched.
func (l *ledger) consult(v *verdict, app *snapshot.App) {
	state := l.stateOf(app)
	if v.state = max(v.state, state); state == open {
		if v.needs == nil {
			v.needs = map[*snapshot.App]bool{}
		}
		v.needs[app] = true
	}
}

// follow adds what an app does with a value, and what the children do that it hands the value to.
func (l *ledger) follow(v *verdict, app *snapshot.App, u experiment.Usage) {
	switch v.apps = append(v.apps, app); {
	case u.IsUsed:
		v.state = used
	case len(u.Sent) > 0:
		for _, sent := range u.Sent {
			children := l.family.Children(app, sent.To)
			if len(children) == 0 {
				v.state = max(v.state, unknown)
			}
			for _, child := range children {
				usages := l.byRender[child.Render].inline[sent.Key.String()]
				if l.consult(v, child); len(usages) == 0 && l.stateOf(child) == unused {
					v.state = max(v.state, unknown)
				}
				for _, inner := range usages {
					l.follow(v, child, inner)
				}
			}
		}
	// The app that reads the most of a block knows best what is wrong with it.
	case v.last == nil, u.IsKnown && !v.IsKnown,
		u.IsKnown == v.IsKnown && (u.Up < v.Up || u.Up == v.Up && v.Hint == ""):
		v.Cause, v.last = u.Cause, app
	}
}
