package why

import (
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/review/experiment"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lists"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// KeyAnswer says where a value comes from, and where it goes.
type KeyAnswer struct {
	Key string `json:"key"`
	// Layers are in the order in which they apply.
	Layers []Layer `json:"layers"`
	// Feeds are the Helm values that a ytt value goes into.
	Feeds []Layer `json:"feeds,omitempty"`
	Use
}

// Use is what one app does with a value.
type Use struct {
	Reaches []Reach `json:"reaches"`
	// Reason is set if the value reaches nothing.
	Reason *Reason `json:"reason,omitempty"`
	// Children are the apps and addons that the value is handed to.
	Children []Child `json:"children,omitempty"`
}

// Reach is a field that another value would change. Without a Path, it is an object that would come or go.
type Reach struct {
	Object manifest.Ref `json:"object"`
	Path   string       `json:"path,omitempty"`
	Place
	// Absent is set if only another value would bring the field or the object about.
	Absent bool `json:"absent,omitempty"`
}

// trail is what experiments showed about the key of one reader.
type trail struct {
	experiment.Value
	subject *experiment.Subject
	changes []experiment.Change
	feeds   []experiment.Feed
	// last is the outcome of a trial that changed nothing.
	last experiment.Outcome
}

// Key follows a Helm or ytt value through an app, from its parents and into its children.
func (r Relatives) Key(subjects []*experiment.Subject, key manifest.Path) KeyAnswer {
	answer := r.followKey(subjects, key)
	r.trace(answer.Layers, answer.Key)
	return answer
}

func (r Relatives) followKey(subjects []*experiment.Subject, key manifest.Path) KeyAnswer {
	trails := readersOf(subjects, key)
	answer := KeyAnswer{Key: key.String(), Layers: []Layer{}, Use: Use{Reaches: []Reach{}}}
	for _, t := range trails {
		t.follow()
	}
	for _, t := range trails {
		answer.Key = t.Key.String()
		answer.Layers = append(answer.Layers, t.layers(trails)...)
		answer.Feeds = append(answer.Feeds, lists.Map(t.feeds, describeFeed)...)
		children, isSecret := r.children(t)
		answer.Children = append(answer.Children, children...)
		for i := 0; isSecret && i < len(answer.Layers); i++ {
			answer.Layers[i].Shown = hidden()
		}
		for _, change := range t.changes {
			if reach := reachOf(change); !slices.Contains(answer.Reaches, reach) {
				answer.Reaches = append(answer.Reaches, reach)
			}
		}
	}
	if len(answer.Reaches) == 0 {
		answer.Reason = reasonFor(trails)
	}
	return answer
}

// readersOf returns the readers that have a key, ytt first. If none has, it may be a subchart's key without the
// subchart's name, or one that templates read although nothing sets it.
func readersOf(subjects []*experiment.Subject, key manifest.Path) []*trail {
	var set, inSubchart, all []*trail
	for _, subject := range subjects {
		for _, reader := range slices.Backward(subject.Readers) {
			t := &trail{Value: reader.At(values.Rejoin(key, reader.Final)), subject: subject}
			if isKnown(t.Value) {
				set = append(set, t)
			} else if longer := withSubchart(reader, key); longer != nil {
				inSubchart = append(inSubchart, &trail{Value: reader.At(longer), subject: subject})
			}
			if reader.Reader != values.Ytt || len(reader.Final) > 0 {
				all = append(all, t)
			}
		}
	}
	if len(set) > 0 {
		return set
	} else if len(inSubchart) > 0 {
		return inSubchart
	}
	return all
}

func isKnown(v experiment.Value) bool { return v.LastLayer() >= 0 || v.Reader.Knows(v.Key) }

func withSubchart(reader *experiment.Reader, key manifest.Path) manifest.Path {
	// A parent comes before its own subcharts.
	var found []manifest.Path
	for _, sub := range reader.Subcharts {
		longer := values.Rejoin(slices.Concat(sub.At, key), reader.Final)
		isBelowFound := slices.ContainsFunc(found, func(f manifest.Path) bool {
			return len(f) < len(longer) && f[0] == longer[0]
		})
		if isKnown(reader.At(longer)) && !isBelowFound {
			found = append(found, longer)
		}
	}
	if len(found) != 1 {
		return nil
	}
	return found[0]
}

// follow renders with other data under the key. In a block each switch is tried alone, since it may hide the rest.
func (t *trail) follow() {
	plain, switches := t.Parts()
	if len(plain)+len(switches) == 0 {
		plain = []experiment.Value{t.Value}
	}
	alone := func(v experiment.Value) experiment.Trial { return experiment.Trial{v.Altered()} }
	for _, outcome := range t.subject.TryEach(lists.Map(switches, alone)) {
		t.add(outcome)
	}
	lists.Bisect(plain, t.followAll)
	if t.Reader.Reader == values.Ytt {
		t.feeds = t.subject.Feeds(t.Value)
	}
}

// followAll changes some values at once, and tells whether the chart refuses that.
func (t *trail) followAll(all []experiment.Value) (isRefused bool) {
	if len(all) == 1 {
		t.add(t.subject.Vary(all[0]))
		return false
	}
	outcome := t.subject.Try(lists.Map(all, experiment.Value.Altered)...)
	if outcome.Err != nil {
		return true
	}
	if t.add(outcome); !outcome.Differs() {
		// Only their presence may count.
		t.add(t.subject.Try(lists.Map(all, experiment.Value.TakenBack)...))
	}
	return false
}

func (t *trail) add(outcome experiment.Outcome) {
	t.changes = append(t.changes, outcome.Changes...)
	if t.last.Err == nil && t.last.Undone == nil {
		t.last = outcome
	}
}

// layers describes those that set the key. Where ytt and Helm both have it, a reader whose value gets nowhere has no
// winner, and neither has a Helm value that only hands on ytt's.
func (t *trail) layers(all []*trail) []Layer {
	wins, isSecret := t.IsSet(), false
	for _, other := range all {
		handsOn := slices.ContainsFunc(other.feeds, func(feed experiment.Feed) bool {
			return feed.Reader == t.Reader && feed.Key.HasPrefix(t.Key) && feed.Layer == t.LastLayer()
		})
		isOutdone := len(t.changes) == 0 && len(other.changes) > 0 && other.LastLayer() >= 0
		wins = wins && !handsOn && !isOutdone
		isSecret = isSecret || goesIntoSecret(other.Value, other.changes)
	}
	layers := t.Reader.Setting(t.Key)
	described := make([]Layer, len(layers))
	for i, layer := range layers {
		described[i] = describe(t.Value, layer)
		if described[i].Wins = wins && i == len(layers)-1; isSecret {
			described[i].Shown = hidden()
		}
	}
	return described
}

func describeFeed(feed experiment.Feed) Layer {
	_, _, isOverridden := feed.Reader.Overrider(feed.Layer, feed.Key)
	one := describe(feed.Value, feed.Reader.Layers[feed.Layer])
	one.Key, one.Wins, one.Shown = feed.Key.String(), !isOverridden, Shown{}
	return one
}

func reachOf(change experiment.Change) Reach {
	_, isThere := change.Path.Get(change.Object.Data)
	return Reach{
		Object: change.Object.Ref(), Path: change.Path.String(), Place: Place(change.Object.Origin.Locate(change.Path)),
		Absent: change.From == nil && (!isThere || len(change.Path) == 0),
	}
}
