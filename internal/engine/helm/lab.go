package helm

import (
	"context"
	"math"
	"slices"
	"sync"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Lab renders charts again and again, to compare the results. Random functions give what they gave before, and the
// clock stands still, so its output is never for deploying.
//
// Two renders of a chart have most of their work in common. A Lab parses each template once, and remembers the YAML
// that was written and read. It is safe for concurrent use.
type Lab struct {
	// lookups lets one render at a time look up a host name.
	lookups sync.Mutex
	draws   *Draws

	templates memo[parsedTemplate]
	written   memo[string]
	read      memo[map[string]any]
	documents memo[decodedText]
}

// NewLab returns a Lab with draws of its own.
func NewLab() *Lab { return &Lab{draws: OtherDraws()} }

type decodedText struct {
	docs []manifest.Document
	err  error
}

// Render is Chart.Render with some values replaced. It leaves the chart as it is, so one chart serves many renders.
// The chart's schema is not enforced on replaced values.
func (l *Lab) Render(ctx context.Context, c *Chart, release Release, overrides []values.Override) ([]Document, error) {
	copied := *c
	copied.root = cloneChart(c.root)
	release.Values.merged = values.Merge(map[string]any{}, release.Values.merged)
	for _, override := range overrides {
		if override.Remove {
			values.Remove(release.Values.merged, override.Path)
			values.Remove(copied.root.Values, override.Path)
		} else {
			given, _ := override.Path.Get(release.Values.merged)
			values.Put(release.Values.merged, override.Path, typedLike(given, override.Value))
		}
	}
	r := copied.newRendering(ctx, release)
	r.SkipSchema = r.SkipSchema || len(overrides) > 0
	r.decodeText = l.decode
	r.execute = func(top chartutil.Values) (map[string]string, error) { return l.execute(r, top) }
	return r.run(ctx)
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

// cloneChart copies the parts of a chart that Helm changes when it applies conditions, aliases and imports.
func cloneChart(original *chart.Chart) *chart.Chart {
	copied, metadata := *original, *original.Metadata
	copied.Metadata = &metadata
	copied.Values = values.Merge(map[string]any{}, original.Values)
	metadata.Dependencies = slices.Clone(metadata.Dependencies)
	for i, dependency := range metadata.Dependencies {
		metadata.Dependencies[i] = new(*dependency)
	}
	var subcharts []*chart.Chart
	for _, sub := range original.Dependencies() {
		subcharts = append(subcharts, cloneChart(sub))
	}
	copied.SetDependencies(subcharts...)
	return &copied
}

// decode is manifest.Decode. Each caller gets its own copy of the values.
func (l *Lab) decode(file string, text []byte) ([]manifest.Document, error) {
	decoded := l.documents.of(file+"\n"+string(text), func() decodedText {
		docs, err := manifest.Decode(file, text)
		return decodedText{docs, err}
	})
	docs := slices.Clone(decoded.docs)
	for i := range docs {
		docs[i].Value = values.Copy(docs[i].Value)
	}
	return docs, decoded.err
}
