package why

import (
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/review/experiment"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// KeyAnswer says where a value comes from, and where it goes.
type KeyAnswer struct {
	Key string `json:"key"`
	// Layers are in the order in which they apply.
	Layers []Layer `json:"layers"`
	// Feeds are the Helm values that a ytt value goes into.
	Feeds   []Layer `json:"feeds,omitempty"`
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
	answer := KeyAnswer{Key: key.String(), Layers: []Layer{}, Reaches: []Reach{}}
	for _, t := range trails {
		t.follow()
	}
	for _, t := range trails {
		answer.Key = t.Key.String()
		answer.Layers = append(answer.Layers, t.layers(trails)...)
		answer.Feeds = append(answer.Feeds, t.describeFeeds()...)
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
			own := values.Rejoin(key, reader.Final)
			t := &trail{Value: reader.At(own), subject: subject}
			if len(reader.Setting(own)) > 0 || reader.Knows(own) {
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

func withSubchart(reader *experiment.Reader, key manifest.Path) manifest.Path {
	// A parent comes before its own subcharts.
	var found []manifest.Path
	for _, sub := range reader.Subcharts {
		longer := values.Rejoin(slices.Concat(sub.At, key), reader.Final)
		isBelowFound := slices.ContainsFunc(found, func(f manifest.Path) bool {
			return len(f) < len(longer) && f[0] == longer[0]
		})
		if (reader.Knows(longer) || len(reader.Setting(longer)) > 0) && !isBelowFound {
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
	var trials []experiment.Trial
	for _, v := range switches {
		trials = append(trials, experiment.Trial{v.Altered()})
	}
	for _, outcome := range t.subject.Try(trials...) {
		t.add(outcome)
	}
	t.followAll(plain)
	if t.Reader.Reader == values.Ytt {
		t.feeds = t.subject.Feeds(t.Altered())
	}
}

// followAll changes some values at once, and halves them for as long as the chart refuses that.
func (t *trail) followAll(all []experiment.Value) {
	if len(all) == 0 {
		return
	}
	if len(all) == 1 {
		_, outcome := t.subject.Vary(all[0])
		t.add(outcome)
		return
	}
	outcome := t.subject.Try(experiment.EditAll(all, experiment.Value.Altered))[0]
	switch {
	case outcome.Err != nil:
		t.followAll(all[:len(all)/2])
		t.followAll(all[len(all)/2:])
	case outcome.Differs():
		t.add(outcome)
	default:
		// Only their presence may count.
		t.add(outcome)
		t.add(t.subject.Try(experiment.EditAll(all, experiment.Value.TakenBack))[0])
	}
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
	layers, winner := t.Layers()
	for _, other := range all {
		handsOn := slices.ContainsFunc(other.feeds, func(feed experiment.Feed) bool {
			return feed.Reader == t.Reader && values.Within(feed.Key, t.Key) && feed.Layer == t.lastLayer()
		})
		isOutdone := len(t.changes) == 0 && len(other.changes) > 0 && len(other.Reader.Setting(other.Key)) > 0
		if other != t && (handsOn || isOutdone) {
			winner = -1
		}
	}
	isSecret := slices.ContainsFunc(all, func(other *trail) bool { return goesIntoSecret(other.Value, other.changes) })
	described := make([]Layer, len(layers))
	for i, layer := range layers {
		described[i] = describe(t.Value, layer)
		if described[i].Wins = i == winner; isSecret {
			described[i].Shown = hidden()
		}
	}
	return described
}

// lastLayer is the place among the reader's layers of the last that sets the key, or -1.
func (t *trail) lastLayer() int {
	for i, layer := range slices.Backward(t.Reader.Layers) {
		if _, sets := layer.Get(t.Key); sets {
			return i
		}
	}
	return -1
}

func (t *trail) describeFeeds() []Layer {
	var described []Layer
	for _, feed := range t.feeds {
		layer := feed.Reader.Layers[feed.Layer]
		_, _, isOverridden := feed.Reader.Overrider(feed.Layer, feed.Key)
		one := describe(feed.Value, layer)
		one.Key, one.Wins, one.Shown = feed.Key.String(), !isOverridden, Shown{}
		described = append(described, one)
	}
	return described
}

func reachOf(change experiment.Change) Reach {
	_, isThere := change.Path.Get(change.Object.Data)
	reach := Reach{Object: change.Object.Ref(), Path: change.Path.String()}
	reach.Absent = change.From == nil && (!isThere || len(change.Path) == 0)
	reach.Place = Place(change.Object.Origin.Locate(change.Path))
	return reach
}
