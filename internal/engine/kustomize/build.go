// Package kustomize builds a kustomization as `kustomize build --enable-helm` does.
//
// The library sees a file system of ours, which evaluates templates and stays in the repository. Each
// kustomization is rewritten as it is read, so that the library never runs git, helm or ksops: their results
// are handed to it as local files.
package kustomize

import (
	"context"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/argocdcmp/argocd-cmp/internal/engine/helm"
	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/parallel"
	"github.com/argocdcmp/argocd-cmp/internal/sys/store"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Build is one kustomization to build.
type Build struct {
	// Loader gives the charts that helmCharts names. Kustomizations are read by the same means.
	helm.Loader
	Workspace *workspace.Workspace
	Dir       string
	// OwnBases holds the checkouts that stand for remote bases, by [fetch.GitBase.Key].
	OwnBases map[string]workspace.Root
	// LoadAnywhere lets a kustomization read files that do not lie below it.
	LoadAnywhere bool
	// LoadAdvice, if set, tells how to allow such a file, in place of the plugin's own setting.
	LoadAdvice string
	// Edit, if set, changes the kustomization in Dir each time that it is read.
	Edit func(*types.Kustomization) error
	// RefuseCharts, if set, is the reason why no kustomization may name a chart.
	RefuseCharts string
	// ChartsAsIn57 treats charts as kustomize did until 5.7: it hands them no namespace, and then moves their objects.
	ChartsAsIn57 bool
	Plugins      Plugins
	// Decrypted is told of each file that ksops would decrypt. It must be set if Plugins allows any.
	Decrypted func(file string)
	// Chart, unless it is nil, is the output of the chart beside the kustomization.
	Chart       []helm.Document
	KubeVersion string
	APIVersions []string
	Warn        func(finding.Finding)
	// Needed is filled in with the flags of kustomize build without which the build would fail. One may be repeated.
	Needed []string

	// inflated keeps the charts' output for the run that finds origins.
	inflated map[string]input.File
	// targets spares the disk, which is asked about each file several times.
	targets store.Memo[place, target]
}

// Run returns the objects in kustomize's order.
func (b *Build) Run(ctx context.Context) ([]manifest.Object, error) {
	b.inflated = map[string]input.File{}
	run := newRun(ctx, b, nil)
	resources, err := run.execute()
	if err != nil {
		return nil, input.AskedBy("kustomize", err)
	}
	objects, err := parallel.Map(resources, convert)
	if err != nil {
		return nil, run.explain(err)
	}
	trace := &trace{ctx: ctx, build: b, top: manifest.Position{File: run.read[0].file.Name}, written: newWritten(run)}
	var all []manifest.Object
	for _, object := range objects {
		object.Origin = tracedOrigin{trace, object}
		// Argo CD reads an object with items as a list, whatever its kind.
		items, err := manifest.Objects([]manifest.Document{{Value: object.Data, Origin: object.Origin}})
		if err != nil {
			return nil, err
		}
		if _, isList := object.Data["items"]; !isList {
			items[0].Unquoted = object.Unquoted
		}
		all = append(all, items...)
	}
	return all, nil
}
