package render

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/engine/helm"
	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/engine/kustomize"
	"github.com/argocdcmp/argocd-cmp/internal/engine/probe"
	"github.com/argocdcmp/argocd-cmp/internal/engine/sandbox"
	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/engine/ytt"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/fetch"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Renderer renders apps. It keeps what it fetches, so that two renders of one app agree.
type Renderer struct {
	Options
	remote *input.Remote
	opened map[[2]string]opened
	sops   *sops.Program
}

type opened struct {
	ws  *workspace.Workspace
	dir string
}

// New returns a Renderer. It does no I/O.
func New(options Options) *Renderer {
	if options.Stage == nil {
		options.Stage = func(string) {}
	}
	client := fetch.New(options.Network)
	return &Renderer{
		Options: options, remote: input.NewRemote(client), opened: map[[2]string]opened{},
		sops: &sops.Program{Environ: options.Network.Environ, Allow: client.AllowKeyService},
	}
}

// Close removes the Renderer's clones. The origins that it has returned cannot be used after that.
func (r *Renderer) Close() {
	r.remote.Close()
	for _, app := range r.opened {
		app.ws.Close()
	}
}

// Render returns all of a source's objects, or an error and none. An error with a known place is a *manifest.Error.
func (r *Renderer) Render(ctx context.Context, source Source) (Result, error) {
	return r.render(ctx, source, nil, r.secrets(ctx))
}

// Probe is Render for an experiment, which watches the render and may change what goes into it.
func (r *Renderer) Probe(ctx context.Context, source Source, p *probe.Probe) (Result, error) {
	return r.render(ctx, source, p, r.secrets(ctx))
}

func (r *Renderer) render(ctx context.Context, source Source, p *probe.Probe, secrets *input.Secrets) (Result, error) {
	j, err := r.newJob(source, p, secrets)
	if err != nil {
		return Result{}, secrets.Redactor.Error(err)
	}
	return j.conclude(j.guarded(func() (err error) {
		if j.result.Objects, err = j.objects(ctx); err != nil {
			return err
		}
		if j.layer != nil && p != nil && p.ListValues {
			err = j.listYttValues()
		}
		return cmp.Or(err, j.checkOutput())
	}))
}

// job is one render under way.
type job struct {
	Source
	opened
	renderer *Renderer
	mode     mode
	// ytt is what the app asks of ytt, and layer is what ytt made of the app's own unit.
	ytt   *ytt.App
	layer *ytt.Layer
	// files is where Helm and kustomize read. It is set once ytt has run.
	files input.Opener
	// probe is nil in an ordinary render.
	probe *probe.Probe

	sandbox *sandbox.Sandbox
	// printed holds what the libraries write to os.Stderr, until it can be masked.
	printed bytes.Buffer
	secrets *input.Secrets
	// forHelmSecrets lists the values files that were named with secrets://.
	forHelmSecrets []string
	result         Result
}

// open returns a source's repository, and its directory there.
func (r *Renderer) open(source Source) (app opened, err error) {
	key := [2]string{source.Root.Dir, source.Dir}
	if app, found := r.opened[key]; found {
		return app, nil
	}
	if app.ws, app.dir, err = source.Open(); err == nil {
		r.opened[key] = app
	}
	return app, err
}

func (r *Renderer) newJob(source Source, p *probe.Probe, secrets *input.Secrets) (*job, error) {
	noteSupplied(secrets.Redactor, source)
	app, err := r.open(source)
	if err != nil {
		return nil, err
	}
	j := &job{Source: source, opened: app, renderer: r, probe: p, secrets: secrets}
	if j.mode = (pluginMode{j}); source.Native.Tool != "" {
		j.mode = nativeMode{j}
	}
	j.sandbox = &sandbox.Sandbox{Log: j.logged}
	if r.Debug != nil {
		j.sandbox.Stderr = &j.printed
	}
	j.Facts.KubeVersion = cmp.Or(j.Facts.KubeVersion, DefaultKubeVersion)

	entries, err := j.ws.List(j.dir)
	if err != nil {
		return nil, err
	}
	if j.result.Pipeline, err = j.mode.stages(detect.Scan(entries)); err != nil {
		return nil, input.Errorf(j.place(), "%v", err)
	}
	j.ytt = &ytt.App{Workspace: j.ws, Dir: j.dir, Values: j.YttValues, Env: j.Env, Facts: j.Facts}
	j.ytt.Disk.Secrets = secrets
	if p != nil {
		p.Reset()
		j.ytt.Disk.Intercept, j.ytt.Overrides = p.Read, values.For(values.Ytt, p.Overrides)
	}
	if j.ytt.Files, err = j.resolve("ytt-files", j.YttFiles); err != nil {
		return nil, err
	}
	if j.ytt.ValuesFiles, err = j.resolve("ytt-values-files", j.YttValuesFiles); err != nil {
		return nil, err
	}
	for _, name := range j.ytt.Files {
		j.use(j.ws, name)
	}
	return j, nil
}

func (j *job) resolve(setting string, written []string) ([]string, error) {
	names := make([]string, len(written))
	for i, entry := range written {
		reference, err := sops.ParseReference(entry)
		if err == nil {
			names[i], err = j.ws.Resolve(j.dir, reference.Path)
		}
		if err == nil {
			names[i], err = j.ws.Real(names[i])
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", setting, err)
		}
	}
	return names, nil
}

func (j *job) use(ws *workspace.Workspace, dir string) {
	if ws == j.ws && dir != j.dir && !slices.Contains(j.result.Uses, dir) {
		j.result.Uses = append(j.result.Uses, dir)
	}
}

// objects takes the source through its stages: ytt, then Helm, then kustomize.
func (j *job) objects(ctx context.Context) ([]manifest.Object, error) {
	pipeline := j.result.Pipeline
	if !pipeline.Helm {
		if err := j.layFiles(nil); err != nil {
			return nil, err
		}
		if pipeline.Kustomize {
			return j.build(ctx, nil)
		}
		return j.mode.manifests()
	}
	chart, err := j.renderChart(ctx)
	if err != nil {
		return nil, err
	}
	if pipeline.Kustomize {
		return j.build(ctx, chart)
	}
	var objects []manifest.Object
	for _, doc := range chart {
		objects = append(objects, doc.Objects...)
	}
	return objects, nil
}

// layFiles settles where Helm and kustomize read.
func (j *job) layFiles(helmValuesFiles []string) (err error) {
	if j.files, err = j.mode.opener(helmValuesFiles); err == nil && j.probe != nil {
		j.files = j.probe.Opener(j.files)
	}
	return err
}

func (j *job) charts() helm.Loader {
	loader := helm.Loader{
		Opener: j.files, Remote: j.renderer.remote, Sandbox: j.sandbox, Secrets: j.secrets, Uses: j.use,
		Draws: j.renderer.Draws, Asked: &j.result.Asked, Version: helm.Version(j.Native.HelmVersion),
	}
	if j.probe != nil {
		loader.Renderer = j.probe.RenderChart
	}
	return loader
}

func (j *job) build(ctx context.Context, chart []helm.Document) ([]manifest.Object, error) {
	j.renderer.Stage("kustomize")
	build := kustomize.Build{
		Loader: j.charts(), Workspace: j.ws, Dir: j.dir, LoadAnywhere: j.KustomizeLoadFromRepo, Chart: chart,
		KubeVersion: j.Facts.KubeVersion, APIVersions: j.Facts.APIVersions, OwnBases: j.OwnBases,
		Warn: func(warning finding.Finding) { j.result.Warnings = append(j.result.Warnings, warning) },
	}
	j.mode.configure(&build)
	objects, err := build.Run(ctx)
	j.result.BuildFlags = build.Needed
	return objects, err
}
