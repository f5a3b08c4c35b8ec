// Package kustomize builds a kustomization as `kustomize build --enable-helm` does.
//
// The library sees a file system of ours, which evaluates templates and stays in the repository. Each
// kustomization is rewritten as it is read, so that the library never runs git or helm: their results are
// handed to it as local files.
package kustomize

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/argocdcmp/argocd-cmp/internal/engine/helm"
	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/sys/parallel"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Build is one kustomization to build.
type Build struct {
	Workspace *workspace.Workspace
	Dir       string
	helm.Loader
	// LoadAnywhere lets a kustomization read files that do not lie below it.
	LoadAnywhere bool
	// Chart, unless it is nil, is the output of the chart beside the kustomization.
	Chart       []helm.Document
	KubeVersion string
	APIVersions []string
	Overrides   []values.Override
	Warn        func(input.Warning)
	// Supplied, if set, is given the values of each entry of helmCharts.
	Supplied func(values.Set)

	// inflated keeps the charts' output for the run that finds origins.
	inflated map[string]input.File
}

// Run returns the objects in kustomize's order.
func (b *Build) Run(ctx context.Context) ([]manifest.Object, error) {
	if objects, ok := b.gather(); ok {
		return objects, nil
	}
	return b.runLibrary(ctx)
}

func (b *Build) runLibrary(ctx context.Context) ([]manifest.Object, error) {
	b.inflated = map[string]input.File{}
	view := newView(ctx, b)
	resources, err := view.build()
	if err != nil {
		return nil, err
	}
	objects, err := parallel.Map(resources, convert)
	if err != nil {
		return nil, view.explain(err)
	}
	trace := &trace{ctx: ctx, build: b, top: manifest.Position{File: view.read[0].file.Name}}
	docs := make([]manifest.Document, len(objects))
	flat := true
	for i := range objects {
		objects[i].Origin = tracedOrigin{trace, objects[i]}
		docs[i] = manifest.Document{Value: objects[i].Data, Origin: objects[i].Origin}
		flat = flat && isWhole(objects[i])
	}
	if flat {
		return objects, nil
	}
	return manifest.Objects(docs)
}

// isWhole tells whether Argo CD takes an object as it is. It reads one with items as a list, whatever its kind.
func isWhole(object manifest.Object) bool {
	_, hasItems := object.Data["items"]
	return !hasItems && object.Text("apiVersion") != "" && object.Text("kind") != ""
}

func (v *view) build() ([]*resource.Resource, error) {
	options := krusty.MakeDefaultOptions()
	// This is the command's default. The library's own leaves the objects unsorted.
	options.Reorder = krusty.ReorderOptionUnspecified
	if v.LoadAnywhere {
		options.LoadRestrictions = types.LoadRestrictionsNone
	}
	// The library fetches a patch or a generator's file by URL with the default client, and has no other hook.
	standard := http.DefaultTransport
	http.DefaultTransport = v
	defer func() {
		http.DefaultTransport = standard
		if v.customSchema {
			openapi.ResetOpenAPI()
		}
	}()
	built, err := krusty.MakeKustomizer(options).Run(v, v.mount(v.Workspace, v.Dir))
	if err != nil {
		return nil, cmp.Or(v.fault, v.missing, v.explain(err))
	}
	// The library passes over a kustomization that it cannot read, if there is another beside it.
	return built.Resources(), v.fault
}

// RoundTrip implements http.RoundTripper.
func (v *view) RoundTrip(request *http.Request) (*http.Response, error) {
	data, err := v.Remote.Download(v.ctx, request.URL.String())
	if err != nil {
		for _, k := range slices.Backward(v.read) {
			if at, written := k.place(func(text string) bool { return strings.HasSuffix(text, request.URL.String()) }); written != "" {
				return nil, v.fail(input.Errorf(at, "%v", err))
			}
		}
		return nil, v.fail(err)
	}
	if err := input.CheckAliases(input.PublicURL(request.URL.String()), data); err != nil {
		return nil, v.fail(err)
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(data)), Request: request}, nil
}
