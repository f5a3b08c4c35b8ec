package render

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/engine/helm"
	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/engine/kustomize"
	"github.com/argocdcmp/argocd-cmp/internal/engine/native"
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
	remote *input.Remote
	opened map[[2]string]opened
	// lab makes the random functions give the same results in each repeatable render.
	lab helm.Lab
	// sops is nil if encrypted values get stand-ins.
	sops *sops.Program
}

type opened struct {
	ws  *workspace.Workspace
	dir string
}

// New returns a Renderer. It does no I/O.
func New(network Network) *Renderer {
	client := fetch.New(fetch.Config{
		AllowedHosts: network.AllowedHosts, Offline: network.Offline,
		CacheDir: network.CacheDir, Environ: network.Environ,
	})
	return &Renderer{
		remote: input.NewRemote(client), opened: map[[2]string]opened{},
		sops: &sops.Program{Environ: network.Environ, Allow: client.AllowKeyService},
	}
}

// Close removes the Renderer's clones. The origins that it has returned cannot be used after that.
func (r *Renderer) Close() {
	r.remote.Close()
	for _, app := range r.opened {
		app.ws.Close()
	}
}

// Render returns all of an app's objects, or an error and none. An error with a known place is a *manifest.Error.
func (r *Renderer) Render(ctx context.Context, request Request) (Result, error) {
	return r.render(ctx, request, r.probeFor(ctx, request), r.secrets(ctx))
}

func (r *Renderer) render(
	ctx context.Context, request Request, p *probe.Probe, secrets *input.Secrets,
) (Result, error) {
	j, err := r.newJob(request, p, secrets)
	if err != nil {
		return Result{}, secrets.Redactor.Error(err)
	}
	err = j.guarded(func() (err error) {
		if j.result.Objects, err = j.run(ctx); err != nil {
			return err
		}
		return j.checkOutput()
	})
	if err == nil && request.ListValues {
		j.result.Values = listed(j.probe.Sets)
	}
	return j.conclude(err)
}

// job is one render under way.
type job struct {
	Request
	opened
	renderer *Renderer
	remote   *input.Remote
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

// open returns a request's repository, and its directory there.
func (r *Renderer) open(request Request) (app opened, err error) {
	key := [2]string{request.Root, request.Dir}
	if app, found := r.opened[key]; found {
		return app, nil
	}
	if app.ws, app.dir, err = workspace.Open(request.Root, request.Dir, request.Facts.Path); err != nil {
		return opened{}, err
	}
	app.ws.SetLabel(request.Label)
	r.opened[key] = app
	return app, nil
}

func (r *Renderer) newJob(request Request, p *probe.Probe, secrets *input.Secrets) (*job, error) {
	noteSupplied(secrets.Redactor, request)
	app, err := r.open(request)
	if err != nil {
		return nil, err
	}
	j := &job{Request: request, opened: app, renderer: r, remote: r.remote, probe: p, secrets: secrets}
	j.sandbox = &sandbox.Sandbox{Log: j.logged}
	if j.Debug != nil {
		j.sandbox.Stderr = &j.printed
	}
	if j.Stage == nil {
		j.Stage = func(string) {}
	}
	if j.Facts.KubeVersion == "" {
		j.Facts.KubeVersion = DefaultKubeVersion
	}
	entries, err := j.ws.List(j.dir)
	if err != nil {
		return nil, err
	}
	if j.Native != nil {
		err = j.chooseNative(detect.Scan(entries))
	} else {
		j.result.Pipeline, err = detect.Scan(entries).Pipeline(j.Renderer)
	}
	if err != nil {
		return nil, input.Errorf(j.place(), "%v", err)
	}
	j.ytt = &ytt.App{Workspace: j.ws, Dir: j.dir, Values: j.YttValues, Env: j.Env, Facts: ytt.Facts(j.Facts)}
	j.ytt.Disk.Secrets = secrets
	if p != nil {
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

// run takes the app through its stages: ytt, then Helm, then kustomize.
func (j *job) run(ctx context.Context) ([]manifest.Object, error) {
	if j.Native == nil {
		j.Stage("ytt")
	}
	objects, err := j.objects(ctx)
	if err == nil && j.layer != nil && j.probe != nil && j.probe.ListValues {
		err = j.listYttValues()
	}
	return objects, err
}

func (j *job) objects(ctx context.Context) ([]manifest.Object, error) {
	pipeline := j.result.Pipeline
	if !pipeline.Helm {
		if err := j.evaluate(nil); err != nil {
			return nil, err
		}
		if pipeline.Kustomize {
			return j.build(ctx, nil)
		}
		if j.Native != nil {
			return j.directoryObjects()
		}
		return j.layer.Objects()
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

// evaluate runs ytt over the app's own unit, and lays the result over the disk for the later stages.
// A source that Argo CD renders by itself gets the disk as it is.
func (j *job) evaluate(helmValuesFiles []string) (err error) {
	switch pipeline := j.result.Pipeline; {
	case j.Native != nil:
		j.files = native.Files{Disk: j.ytt.Disk}
	case pipeline.Kustomize:
		j.layer, err = j.ytt.Tree(helmValuesFiles)
	case pipeline.Helm:
		j.layer, err = j.ytt.Chart(helmValuesFiles)
	default:
		j.layer, err = j.ytt.Manifests()
	}
	if err != nil {
		return err
	}
	if j.layer != nil {
		j.files = j.layer.Stack()
	}
	if j.probe != nil {
		j.files = j.probe.Opener(j.files)
	}
	return nil
}

func (j *job) charts() helm.Loader {
	loader := helm.Loader{
		Opener: j.files, Remote: j.remote, Sandbox: j.sandbox, Secrets: j.secrets, Uses: j.use, Warn: j.logged,
	}
	if j.probe != nil {
		loader.Renderer = j.probe.RenderChart
	}
	return loader
}

func (j *job) build(ctx context.Context, chart []helm.Document) ([]manifest.Object, error) {
	j.Stage("kustomize")
	build := kustomize.Build{
		Workspace: j.ws, Dir: j.dir, Opener: j.files, Charts: j.charts(), Remote: j.remote, Sandbox: j.sandbox,
		Secrets: j.secrets, LoadAnywhere: j.KustomizeLoadFromRepo, Chart: chart,
		KubeVersion: j.Facts.KubeVersion, APIVersions: j.Facts.APIVersions,
		Uses: j.use, Warn: func(w finding.Finding) { j.result.Warnings = append(j.result.Warnings, w) },
	}
	if j.Native != nil {
		j.configureNative(&build)
	}
	return build.Run(ctx)
}
