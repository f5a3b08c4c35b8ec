package helm

import (
	"context"
	"maps"
	"text/template"

	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/engine/values/reads"
)

// Reads runs a chart's templates, and records which values they read. It leaves the chart as it is.
func (l *Lab) Reads(ctx context.Context, c *Chart, release Release, all []values.Subchart) (*reads.Record, error) {
	copied := *c
	copied.root = copyCharts(c.root, detach)
	r := copied.newRendering(ctx, release)
	if err := r.prepare(); err != nil {
		return nil, err
	}
	top, err := r.renderValues()
	if err != nil {
		return nil, err
	}
	merged, _ := top["Values"].(chartutil.Values)
	record := reads.New(merged, all)
	output, err := l.execute(r, top, record)
	record.Finish(output)
	return record, err
}

// recorded returns the functions that a set needs for its instrumented templates.
func (l *Lab) recorded(r *rendering, set *template.Template, record *reads.Record) template.FuncMap {
	plain := maps.Clone(plainFunctions())
	maps.Copy(plain, guardedFunctions())
	maps.Copy(plain, l.functions(r))
	return record.Functions(set, plain)
}
