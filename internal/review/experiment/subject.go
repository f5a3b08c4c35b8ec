// Package experiment learns about an app by rendering it again with something changed. It finds the values that have
// no effect, the value that a field comes from, and the output that changes by itself.
//
// One run of a chart's templates records which values they read (package reads), and settles most of them. The rest
// is tried. A Subject holds one render as the baseline. A Trial changes some values, and its Outcome lists the fields
// that differ from the baseline. All questions about one Subject share its trials.
package experiment

import (
	"runtime"
	"slices"
	"sync"

	"github.com/argocdcmp/argocd-cmp/internal/engine/helm"
	"github.com/argocdcmp/argocd-cmp/internal/engine/probe"
	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lists"
	"github.com/argocdcmp/argocd-cmp/internal/sys/parallel"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
)

// Watch puts the operator's limits on the work that follows, until stop is called.
type Watch func() (stop func())

// Subject is one source of an app under experiment. It serves one goroutine.
type Subject struct {
	// Render is the baseline.
	Render
	Source render.Source
	// IsIncomplete tells that a search ran out of trials, and took the remaining values for used.
	IsIncomplete bool

	runner
	outcomes map[string]Outcome
	// handing is the result of Handing, which has isHanding set.
	handing   *Subject
	isHanding bool
}

// Render is one render, and what went into it.
type Render struct {
	render.Result
	probe.Seen
	// Readers has the values of each Helm release, and then ytt's.
	Readers []*Reader
}

// Outcome is what became of the baseline in a trial.
type Outcome struct {
	// Err is set if the render failed.
	Err     error
	Changes []Change
	// Undone holds the changes in a chart's output, if kustomize left none of them.
	Undone []Change
}

// Differs tells whether the trial had any effect.
func (o Outcome) Differs() bool { return o.Err != nil || len(o.Changes) > 0 }

// Again takes the app through all of its stages under a probe.
func (s *Subject) Again(p probe.Probe) (Render, error) {
	defer s.watch()()
	p.Lab = s.lab
	result, err := s.renderer.Probe(s.ctx, s.Source, &p)
	again := Render{Result: result, Seen: p.Seen}
	for _, set := range p.Sets {
		final := values.Merge(values.Copy(set.Defaults), values.Copy(set.Supplied))
		reader := &Reader{Set: set, Final: final, encrypted: result.StoodIn}
		reader.fates = sync.OnceValue(func() map[string]fate { return s.fatesOf(reader) })
		again.Readers = append(again.Readers, reader)
	}
	return again, err
}

// data returns that of one of the baseline's objects, or nil.
func (s *Subject) data(ref manifest.Ref) map[string]any {
	for _, object := range s.Objects {
		if object.Ref() == ref {
			return object.Data
		}
	}
	return nil
}

// Try returns the outcome of one trial.
func (s *Subject) Try(edits ...Edit) Outcome { return s.TryEach([]Trial{edits})[0] }

// TryEach returns the outcome of each trial. It renders only those that are new to it, as many at once as there are
// cores.
func (s *Subject) TryEach(trials []Trial) []Outcome {
	var pending []*attempt
	keys := lists.Map(trials, func(trial Trial) string {
		overrides := trial.overrides()
		key := encoded(overrides)
		if _, known := s.outcomes[key]; !known {
			s.outcomes[key] = Outcome{}
			pending = append(pending, &attempt{key: key, overrides: overrides})
		}
		return key
	})
	for batch := range slices.Chunk(pending, runtime.GOMAXPROCS(0)) {
		s.attempt(batch)
	}
	return lists.Map(keys, func(key string) Outcome { return s.outcomes[key] })
}

// attempt is a trial under way.
type attempt struct {
	key       string
	overrides []values.Override
	// charts is the output of each release. It is nil if the trial must start from ytt.
	charts map[string][]helm.Document
	Outcome
}

// attempt runs Helm for all trials at once, on the charts that the baseline loaded. ytt and kustomize keep global
// state, so the trials that need them take turns.
func (s *Subject) attempt(batch []*attempt) {
	stop := s.watch()
	_, err := parallel.Map(batch, func(a *attempt) (none struct{}, _ error) {
		s.renderCharts(a)
		return none, s.ctx.Err()
	})
	stop()
	for _, a := range batch {
		switch {
		case err != nil:
			a.Err = err
		case a.Err == nil && (a.charts == nil || s.Pipeline.Kustomize && len(a.Changes) > 0):
			s.renderAll(a)
		}
		s.outcomes[a.key] = a.Outcome
	}
}

func (s *Subject) renderCharts(a *attempt) {
	if slices.ContainsFunc(a.overrides, func(o values.Override) bool { return o.Reader == values.Ytt }) {
		return
	}
	a.charts = map[string][]helm.Document{}
	for _, release := range s.Releases {
		docs := release.Documents
		if own := values.For(release.Reader, a.overrides); len(own) > 0 {
			if docs, a.Err = s.lab.Render(s.ctx, release.Chart, release.Release, own); a.Err != nil {
				return
			}
			a.Changes = append(a.Changes, Compare(s.output(objectsOf(release.Documents)), s.output(objectsOf(docs)))...)
		}
		a.charts[release.Key()] = docs
	}
}

func (s *Subject) renderAll(a *attempt) {
	again, err := s.Again(probe.Probe{Overrides: a.overrides, Ready: a.charts})
	if err != nil {
		a.Outcome = Outcome{Err: err}
		return
	}
	inCharts := a.Changes
	if a.Changes = Compare(s.Objects, s.output(again.Objects)); len(a.Changes) == 0 {
		a.Undone = inCharts
	}
}

func objectsOf(docs []helm.Document) []manifest.Object {
	var objects []manifest.Object
	for _, doc := range docs {
		objects = append(objects, doc.Objects...)
	}
	return objects
}
