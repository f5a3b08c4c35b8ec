package render

import (
	"context"
	"errors"

	"github.com/argocdcmp/argocd-cmp/internal/engine/helm"
	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/engine/probe"
	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/engine/ytt"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
)

// Values returns an app's Helm and ytt values without running Helm's templates or kustomize.
// It needs no key, since it leaves out every value that depends on an encrypted one.
func (r *Renderer) Values(ctx context.Context, source Source) ([]values.Set, error) {
	secrets := standIns(sops.First)
	first, err := r.values(ctx, source, secrets)
	if len(secrets.Opened()) > 0 {
		// What the second reading does not reach is left out too.
		second, _ := r.values(ctx, source, standIns(sops.Opposite))
		first = withoutDependent(first, second)
	}
	return first, secrets.Redactor.Error(err)
}

func (r *Renderer) values(ctx context.Context, source Source, secrets *input.Secrets) ([]values.Set, error) {
	p := &probe.Probe{ListValues: true}
	j, err := r.newJob(source, p, secrets)
	if err != nil {
		return nil, err
	}
	err = j.guarded(func() (err error) {
		if j.result.Pipeline.Helm {
			var chart *helm.Chart
			var release helm.Release
			if chart, release, err = j.loadChart(ctx); err == nil {
				p.AddSet(chart.Supplied(release))
			}
		} else if source.Native.Tool == "" {
			j.layer, err = j.ytt.Tree(nil)
		}
		if j.layer == nil {
			return err
		}
		return errors.Join(err, j.listYttValues())
	})
	return p.Sets, err
}

func (j *job) listYttValues() error {
	set, err := j.layer.Supplied()
	if j.result.Pipeline.Helm {
		delete(set.Supplied, ytt.ReleaseNameVariable)
	}
	j.probe.AddSet(set)
	return err
}
