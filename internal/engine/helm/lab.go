package helm

import (
	"context"
	"math"
	"slices"
	"sync"
	"text/template/parse"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/engine/values/reads"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Lab renders charts again and again, to compare the results. Random functions give what they gave before, and the
// clock is stopped, so its output is never for deploying.
//
// Two renders of a chart have most of their work in common. A Lab parses each template once, and remembers the YAML
// that was written and read. It is safe for concurrent use.
type Lab struct {
	// lookups lets one render at a time look up a host name.
	lookups sync.Mutex
	draws   *Draws

	templates memo[[]*parse.Tree]
	written   memo[string]
	read      memo[map[string]any]
	documents memo[[]manifest.Document]
	crds      memo[[]manifest.Object]
}

// NewLab returns a Lab with draws of its own.
func NewLab() *Lab { return &Lab{draws: OtherDraws()} }

// Render is Chart.Render with some values replaced. It leaves the chart as it is, so one chart serves many renders.
// The chart's schema is not enforced on replaced values.
func (l *Lab) Render(ctx context.Context, c *Chart, release Release, overrides []values.Override) ([]Document, error) {
	r := l.newRendering(ctx, c, release)
	for _, override := range overrides {
		r.SkipSchema = true
		if override.Remove {
			values.Remove(r.Values.merged, override.Path)
			values.Remove(r.root.Values, override.Path)
		} else {
			given, _ := override.Path.Get(r.Values.merged)
			values.Put(r.Values.merged, override.Path, typedLike(given, override.Value))
		}
	}
	return r.run(ctx)
}

// Reads runs a chart's templates, and records which values they read. It leaves the chart as it is.
func (l *Lab) Reads(ctx context.Context, c *Chart, release Release, all []values.Subchart) (*reads.Record, error) {
	r := l.newRendering(ctx, c, release)
	top, err := r.prepare()
	if err != nil {
		return nil, err
	}
	record := reads.New(top["Values"].(chartutil.Values), all)
	output, err := l.execute(r, top, record)
	record.Finish(output)
	return record, err
}

// newRendering gives a rendering its own copy of the chart and of the values.
func (l *Lab) newRendering(ctx context.Context, c *Chart, release Release) *rendering {
	copied := new(*c)
	copied.root = copyCharts(c.root, detach)
	release.Values.merged = values.Merge(nil, release.Values.merged)
	r := copied.newRendering(ctx, release)
	r.execute = func(top chartutil.Values) (map[string]string, error) { return l.execute(r, top, nil) }
	r.decodeText, r.parseCRDs = l.decode, l.parseCRDs
	return r
}

// typedLike gives a number the type of the one that it replaces. A parameter's is an integer, and a file's is not.
func typedLike(replaced, value any) any {
	value = asHelmReads(value)
	_, wasInteger := replaced.(int64)
	if number, isNumber := value.(float64); isNumber && wasInteger && number == math.Trunc(number) {
		return int64(number)
	}
	return value
}

// copyCharts returns a shallow copy of a chart and of its dependencies, each changed by edit.
func copyCharts(original *chart.Chart, edit func(copied *chart.Chart)) *chart.Chart {
	copied := new(*original)
	edit(copied)
	var subcharts []*chart.Chart
	for _, sub := range original.Dependencies() {
		subcharts = append(subcharts, copyCharts(sub, edit))
	}
	copied.SetDependencies(subcharts...)
	return copied
}

// detach copies the parts of a chart that Helm changes when it applies conditions, aliases and imports.
func detach(of *chart.Chart) {
	of.Values = values.Merge(nil, of.Values)
	of.Metadata = new(*of.Metadata)
	of.Metadata.Dependencies = slices.Clone(of.Metadata.Dependencies)
	for i, dependency := range of.Metadata.Dependencies {
		of.Metadata.Dependencies[i] = new(*dependency)
	}
}

// decode is manifest.Decode. Each caller gets its own copy of the values.
func (l *Lab) decode(file string, text []byte) ([]manifest.Document, error) {
	decode := func() ([]manifest.Document, error) { return manifest.Decode(file, text) }
	docs, err := l.documents.of(file+"\n"+string(text), decode)
	docs = slices.Clone(docs)
	for i := range docs {
		docs[i].Value = values.Copy(docs[i].Value)
	}
	return docs, err
}

// parseCRDs is manifest.Parse. No value changes a file in crds/, and those may be most of the output. So all renders
// share their objects.
func (l *Lab) parseCRDs(file string, text []byte) ([]manifest.Object, error) {
	return l.crds.of(file+"\n"+string(text), func() ([]manifest.Object, error) { return manifest.Parse(file, text) })
}

// maxRemembered bounds the text that one memo keeps results for.
const maxRemembered = 16 << 20

// memo keeps the results of a pure function of a text. It is safe for concurrent use, and its zero value is ready.
type memo[T any] struct {
	mu      sync.Mutex
	results map[string]func() (T, error)
	size    int
}

// of returns what compute gave for the same text before, or else calls it.
func (m *memo[T]) of(text string, compute func() (T, error)) (T, error) {
	m.mu.Lock()
	result, known := m.results[text]
	if !known {
		if m.results == nil || m.size > maxRemembered {
			m.results, m.size = map[string]func() (T, error){}, 0
		}
		result = sync.OnceValues(compute)
		m.results[text] = result
		m.size += len(text)
	}
	m.mu.Unlock()
	return result()
}
