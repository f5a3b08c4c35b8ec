package why

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/review/experiment"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
)

// Source is a parent's value that a child's setting comes from.
type Source struct {
	App string `json:"app"`
	finding.SetBy
}

// Child is what a child app or an addon does with a value that it is handed.
type Child struct {
	App string `json:"app"`
	Key string `json:"key"`
	Use
	// NotRendered says why nothing is known of the child.
	NotRendered string `json:"notRendered,omitempty"`
}

// Relatives follows values across the borders between apps.
type Relatives struct {
	// own is the app that is asked about. The others share its work.
	own *experiment.App
	// find returns the app that is asked about, or nil, and its family.
	find func() (*snapshot.App, experiment.Family)
}

// NewRelatives returns those of an app. load is called only if a value crosses a border, and may return nil.
func NewRelatives(own argocd.App, started *experiment.App, load func() *snapshot.Snapshot) Relatives {
	return Relatives{started, sync.OnceValues(func() (*snapshot.App, experiment.Family) {
		s := load()
		if s == nil {
			return nil, experiment.Family{}
		}
		for _, app := range s.Apps {
			if sources := app.App.Sources; app.App.Name == own.Name && len(sources) == len(own.Sources) &&
				sources[0].Dir == own.Sources[0].Dir && sources[0].HelmValues == own.Sources[0].HelmValues {
				return app, experiment.FamilyOf(s)
			}
		}
		return nil, experiment.Family{}
	})}
}

// trace gives each layer that is a setting the values of the parents that it comes from, the nearest first.
// It hides those that an addon takes from a Secret, and tells whether there was one.
func (r Relatives) trace(layers []Layer, key string) (hasSecret bool) {
	for i, layer := range layers {
		setBy := finding.SetBy{Key: cmp.Or(layer.Key, key), Setting: layer.Source}
		if !(values.Layer{Source: layer.Source}).IsSetting() {
			continue
		}
		if app, _ := r.find(); app != nil && layer.Value != nil {
			if text := fmt.Sprint(*layer.Value); app.Mask(text) != text {
				layers[i].Shown, hasSecret = hidden(), true
			}
		}
		for app, family := r.find(); setBy.Setting != "" && family.Parent(app).IsRendered(); app = family.Parent(app) {
			parent := family.Parent(app)
			named := r.own.Revision(parent.App.Sources).SetBy(experiment.HandoverOf(app, setBy).Question(), nil)
			if len(named) == 0 {
				break
			}
			setBy = named[0]
			layers[i].From = append(layers[i].From, Source{parent.Name, setBy})
			// What a parent had encrypted is only a stand-in here.
			if slices.Contains(parent.StoodIn, setBy.File) {
				layers[i].Shown = hidden()
			}
		}
	}
	return hasSecret
}

// children follows a value into the apps that it is handed to. isSecret tells that one of them would not show it.
func (r Relatives) children(t *trail) (all []Child, isSecret bool) {
	if len(t.changes) == 0 || !experiment.HasChildren(t.subject.Objects) {
		return nil, false
	}
	handing := &trail{Value: t.Value, subject: t.subject.Handing()}
	handing.follow()
	for _, handover := range gathered(experiment.Handovers(handing.changes), !values.IsLeaf(t.Data)) {
		app, family := r.find()
		for _, child := range family.Children(app, handover.To) {
			one := Child{App: child.Name, Key: handover.Key.String(), Use: Use{Reaches: []Reach{}}, NotRendered: child.Trouble()}
			if child.IsRendered() {
				subjects, err := r.own.Revision(child.App.Sources).Subjects()
				if err != nil {
					one.NotRendered = err.Error()
				}
				below := Relatives{r.own, func() (*snapshot.App, experiment.Family) { return child, family }}
				answer := below.followKey(subjects, handover.Key)
				one.Use = answer.Use
				isSecret = isSecret || slices.ContainsFunc(answer.Layers, func(layer Layer) bool { return layer.Hidden })
			}
			all = append(all, one)
		}
	}
	return all, isSecret
}

// gathered returns each key once, with a list for its items. Of a block, it returns what its keys have in common.
func gathered(handovers []experiment.Handover, isBlock bool) (all []experiment.Handover) {
	for _, next := range handovers {
		for len(next.Key) > 1 && next.Key[len(next.Key)-1].IsIndex {
			next.Key = next.Key[:len(next.Key)-1]
		}
		i := slices.IndexFunc(all, func(known experiment.Handover) bool {
			return known.To == next.To && (slices.Equal(known.Key, next.Key) || isBlock && known.Key[0] == next.Key[0])
		})
		if i < 0 {
			all = append(all, next)
			continue
		}
		for !next.Key.HasPrefix(all[i].Key) {
			all[i].Key = all[i].Key[:len(all[i].Key)-1]
		}
	}
	return all
}
