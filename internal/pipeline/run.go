package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

// Runner renders and validates. It serves one goroutine.
type Runner struct {
	Renderer *render.Renderer
	// Validation is the operator's part of the options.
	Validation validate.Options
	// Stage is called as each stage begins.
	Stage func(name string)
	// Repeatable gives each render the random values and the time of the Renderer's other such renders.
	Repeatable bool
	// SkipHidden saves the render that fills a Draft's Hidden.
	SkipHidden bool
	// WarmUp prepares validation on another core while a chart renders. It pays in a process that renders once.
	WarmUp bool
	// Debug, if set, is given what helps to trace a fault of a render.
	Debug io.Writer
	// Budget bounds the locating of findings. The Runner fills in its Render.
	Budget finding.Budget
}

// Outcome is an app's objects, and the verdict on them.
type Outcome struct {
	// Objects are what Argo CD would apply, of all sources together.
	Objects []manifest.Object
	// Renders has an entry for each source.
	Renders []render.Result
	validate.Result
	// Ignored counts the warnings that the setting ignore has silenced.
	Ignored int
}

// RenderError marks an error as a failure to render. Any other error of a Runner is a fault of the settings.
type RenderError struct{ Err error }

func (e RenderError) Error() string { return e.Err.Error() }
func (e RenderError) Unwrap() error { return e.Err }

// Request returns the source as the renderer takes it.
func (s Source) Request() render.Request {
	return render.Request{
		Root: s.Root, Dir: s.Dir, Label: s.Label, Native: s.Native,
		Settings: s.Settings.Settings, Facts: s.Facts, Env: s.Env,
	}
}

// Requests returns the Request of each source.
func (a App) Requests() []render.Request {
	requests := make([]render.Request, len(a.Sources))
	for i, source := range a.Sources {
		requests[i] = source.Request()
	}
	return requests
}

// Draft is an app's objects, and what was found about them before any level is applied.
type Draft struct {
	// Objects are what Argo CD would apply, of all sources together.
	Objects []manifest.Object
	// Renders has an entry for each source.
	Renders []render.Result
	validate.Inspection
	// Hidden is empty unless an encrypted value got a stand-in.
	Hidden Hidden

	// slowest is the time of the longest render.
	slowest time.Duration
	app     App
}

// Run takes an app through the stages: render, validate, weigh, locate. After an error, only Renders is of use.
func (r Runner) Run(ctx context.Context, app App) (Outcome, error) {
	draft, err := r.Render(ctx, app)
	if err == nil {
		err = r.Inspect(ctx, app, &draft)
	}
	if err != nil {
		return Outcome{Renders: draft.Renders}, err
	}
	return r.Conclude(draft), nil
}

// Render renders each source alone, as Argo CD would. After an error, only Renders is of use.
func (r Runner) Render(ctx context.Context, app App) (Draft, error) {
	draft := Draft{app: app}
	for _, source := range app.Sources {
		request := source.Request()
		request.Stage, request.Debug, request.Repeatable = r.Stage, r.Debug, r.Repeatable
		if r.WarmUp {
			request.Expect = warmUp
		}
		start := time.Now()
		rendered, err := r.Renderer.Render(ctx, request)
		draft.Renders = append(draft.Renders, rendered)
		if err != nil {
			return draft, RenderError{err}
		}
		draft.slowest = max(draft.slowest, time.Since(start))
		if !r.SkipHidden {
			draft.Hidden = draft.Hidden.Plus(r.Renderer.Hidden(ctx, request, rendered))
		}

		var replaced []finding.Finding
		draft.Objects, replaced = merge(draft.Objects, rendered.Objects, source.Facts.Namespace)
		level := r.Levels(source).Levels().OfApp()
		for _, found := range slices.Concat(rendered.Warnings, replaced) {
			found.Level = level
			draft.Findings = append(draft.Findings, found)
		}
	}
	return draft, nil
}

// Inspect validates the objects of each source, and adds what it finds to the draft.
func (r Runner) Inspect(ctx context.Context, app App, draft *Draft) error {
	r.Stage("validation")
	for i, source := range app.Sources {
		options, done, err := r.Options(source)
		if err != nil {
			return err
		}
		inspection, err := validate.Inspect(draft.Renders[i].Objects, options)
		done()
		if err != nil {
			return err
		}
		draft.Add(r.withoutGuessedTypes(ctx, inspection, source, draft.Renders[i]))
	}
	draft.Screen()
	return nil
}

// Conclude weighs a draft's findings, and locates those that will be shown.
func (r Runner) Conclude(draft Draft) Outcome {
	if len(draft.Findings) > 0 {
		r.Stage("locating")
	}
	ignored := 0
	if rules := draft.app.ignore(); len(rules) > 0 {
		// A rule may name a file, so all findings need theirs.
		r.Locate(&draft)
		draft.Findings, ignored = finding.Ignore(draft.Findings, rules, r.Validation.Levels(), draft.app.Name)
	}
	budget := r.Budget
	budget.Render = draft.slowest
	result := r.Validation.Conclude(draft.Inspection, budget)
	return Outcome{Objects: draft.Objects, Renders: draft.Renders, Result: result, Ignored: ignored}
}

// LocatingTime is the part of the operator's timeout that may go into finding lines. A warning's line is not
// worth a render that times out.
func LocatingTime(timeout time.Duration) time.Duration { return timeout / 10 }

// Levels returns the options that weigh a source's findings.
func (r Runner) Levels(source Source) validate.Options {
	options := r.Validation
	options.Level = cmp.Or(source.Settings.Validation, options.Level)
	return options
}

// Options returns how a source is validated. done closes the files that the options read from.
func (r Runner) Options(source Source) (options validate.Options, done func(), err error) {
	ws, dir, err := workspace.Open(source.Root, source.Dir, source.Facts.Path)
	if err != nil {
		return options, nil, err
	}
	options = r.Levels(source)
	ws.SetLabel(source.Label)
	options.Files, options.AppDir = ws, dir
	options.KubeVersion, options.Policy = source.Facts.KubeVersion, source.Policy
	options.Namespace, options.APIVersions = source.Facts.Namespace, source.Served
	for _, written := range source.Settings.Schemas {
		if catalog.IsURL(written) {
			options.Schemas = append(options.Schemas, written)
			continue
		}
		name, err := ws.Resolve(dir, written)
		if err != nil {
			ws.Close()
			return options, nil, fmt.Errorf("schemas: %w", err)
		}
		options.Schemas = append(options.Schemas, name)
	}
	return options, func() { ws.Close() }, nil
}

// Identity returns what Argo CD tells objects apart by. namespace is the app's destination.
func Identity(object manifest.Object, namespace string) manifest.Ref {
	ref := object.Ref()
	namespace = cmp.Or(ref.Namespace, namespace)
	return manifest.Ref{APIVersion: ref.Group(), Kind: ref.Kind, Namespace: namespace, Name: ref.Name}
}

// merge adds a later source's objects, each of which replaces an earlier one of its name.
func merge(earlier, later []manifest.Object, namespace string) (merged []manifest.Object, replaced []finding.Finding) {
	if len(earlier) == 0 {
		return later, nil
	}
	winners := map[manifest.Ref]manifest.Object{}
	for _, object := range later {
		winners[Identity(object, namespace)] = object
	}
	for _, object := range earlier {
		winner, found := winners[Identity(object, namespace)]
		if !found || object.Ref().Name == "" {
			merged = append(merged, object)
			continue
		}
		replaced = append(replaced, finding.Finding{
			Severity: finding.Warning, Code: finding.DuplicateObject, Object: new(winner.Ref()),
			Message: "replaces the one from ", Hint: "the later source wins",
			Origin: winner.Origin, Other: object.Origin,
		})
	}
	return append(merged, later...), replaced
}
