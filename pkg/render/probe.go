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

// probeFor returns the probe of an experiment, or one that does what a request's ListValues, Overrides and Repeatable
// ask for. An ordinary render has none.
func (r *Renderer) probeFor(ctx context.Context, request Request) *probe.Probe {
	if p := probe.From(ctx); p != nil {
		return p
	}
	if !request.ListValues && !request.Repeatable && len(request.Overrides) == 0 {
		return nil
	}
	p := &probe.Probe{Lab: &helm.Lab{Live: true}, ListValues: request.ListValues}
	if request.Repeatable {
		p.Lab = &r.lab
	}
	for _, override := range request.Overrides {
		p.Overrides = append(p.Overrides, values.Override(override))
	}
	p.Reset()
	return p
}

// Values returns an app's Helm and ytt values without running Helm's templates or kustomize.
// It needs no key, since it leaves out every value that depends on an encrypted one.
func (r *Renderer) Values(ctx context.Context, request Request) ([]Values, error) {
	secrets := standIns(sops.First)
	first, err := r.values(ctx, request, secrets)
	if len(secrets.Opened()) > 0 {
		// What the second reading does not reach is left out too.
		second, _ := r.values(ctx, request, standIns(sops.Opposite))
		first = withoutDependent(first, second)
	}
	return first, secrets.Redactor.Error(err)
}

func (r *Renderer) values(ctx context.Context, request Request, secrets *input.Secrets) ([]Values, error) {
	request.ListValues = true
	j, err := r.newJob(request, r.probeFor(ctx, request), secrets)
	if err != nil {
		return nil, err
	}
	err = j.guarded(func() (err error) {
		if j.result.Pipeline.Helm {
			err = j.listHelmValues(ctx)
		} else if j.Native == nil {
			j.layer, err = j.ytt.Tree(nil)
		}
		if j.layer == nil {
			return err
		}
		return errors.Join(err, j.listYttValues())
	})
	return listed(j.probe.Sets), err
}

func (j *job) listHelmValues(ctx context.Context) error {
	chart, release, err := j.loadChart(ctx)
	if err == nil {
		j.probe.AddSet(chart.Supplied(release))
	}
	return err
}

func (j *job) listYttValues() error {
	set, err := j.layer.Supplied()
	if j.result.Pipeline.Helm {
		delete(set.Supplied, ytt.ReleaseNameVariable)
	}
	j.probe.AddSet(set)
	return err
}

func listed(sets []values.Set) []Values {
	var all []Values
	for _, set := range sets {
		all = append(all, Values{
			Reader: set.Reader, Supplied: set.Supplied, Defaults: set.Defaults, Origin: set.Origin, Words: set.Words,
		})
	}
	return all
}
