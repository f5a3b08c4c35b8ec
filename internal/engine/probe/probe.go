// Package probe lets an experiment watch one render, and change what goes into it.
//
// The render puts a Probe around its files, its charts and ytt's values in one place, so the stages know nothing of
// experiments and an ordinary render pays nothing for them.
package probe

import (
	"context"
	"slices"
	"sync"

	"github.com/argocdcmp/argocd-cmp/internal/engine/helm"
	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
)

// Probe serves one render.
type Probe struct {
	// Lab renders the charts. It must be set.
	Lab *helm.Lab
	// Overrides replace values.
	Overrides []values.Override
	// Ready is the output of releases that need not be rendered, by Release.Key.
	Ready map[string][]helm.Document
	// Written replaces files before ytt reads them, and Edited replaces kustomizations after. Both go by the names
	// that messages give.
	Written map[string][]byte
	Edited  Edits
	// ListValues fills Seen.Sets, which takes some work.
	ListValues bool

	Seen
	// files guards what Seen holds about files, which are read on several goroutines.
	files *sync.Mutex
}

// Seen is what went into a render.
type Seen struct {
	// Sets has the values of each Helm release, and then ytt's.
	Sets     []values.Set
	Releases []Release
	// Files holds all that was read, by the names that messages give.
	Files map[string]*File
	// Kustomizations are in the order in which they were first read.
	Kustomizations []Kustomization
}

// Release is one render of a chart. The chart can be rendered again.
type Release struct {
	helm.Release
	Chart     *helm.Chart
	Documents []helm.Document
}

// Key tells the releases of one app apart. A base with a chart may be built for several namespaces.
func (r Release) Key() string { return r.Reader + " " + r.Namespace }

// Reset makes the probe ready for a render.
func (p *Probe) Reset() {
	p.Seen, p.files = Seen{Files: map[string]*File{}}, &sync.Mutex{}
}

// RenderChart stands in for Chart.Render.
func (p *Probe) RenderChart(ctx context.Context, chart *helm.Chart, release helm.Release) ([]helm.Document, error) {
	if p.ListValues {
		p.AddSet(chart.Supplied(release))
	}
	seen := Release{Release: release, Chart: chart}
	if docs, isReady := p.Ready[seen.Key()]; isReady {
		return docs, nil
	}
	var err error
	seen.Documents, err = p.Lab.Render(ctx, chart, release, values.For(release.Reader, p.Overrides))
	p.Releases = append(p.Releases, seen)
	return seen.Documents, err
}

// AddSet records a reader's values, unless they are known.
func (p *Probe) AddSet(set values.Set) {
	if !slices.ContainsFunc(p.Sets, func(known values.Set) bool { return known.Reader == set.Reader }) {
		p.Sets = append(p.Sets, set)
	}
}
