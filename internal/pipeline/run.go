package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"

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
}

// Outcome is an app's objects, and the verdict on them.
type Outcome struct {
	// Objects are what Argo CD would apply, of all sources together.
	Objects []manifest.Object
	// Renders has an entry for each source.
	Renders []render.Result
	validate.Result
}

// RenderError marks an error as a failure to render. Any other error of a Runner is a fault of the settings.
type RenderError struct{ Err error }

func (e RenderError) Error() string { return e.Err.Error() }
func (e RenderError) Unwrap() error { return e.Err }

// Request returns the source as the renderer takes it.
func (s Source) Request() render.Request {
	return render.Request{Root: s.Root, Dir: s.Dir, Settings: s.Settings.Settings, Facts: s.Facts, Env: s.Env}
}

// Run renders and validates each source alone, as Argo CD would have it. After an error, only Renders is of use.
func (r Runner) Run(ctx context.Context, app App) (Outcome, error) {
	var outcome Outcome
	for _, source := range app.Sources {
		request := source.Request()
		request.Stage = r.Stage
		rendered, err := r.Renderer.Render(ctx, request)
		if outcome.Renders = append(outcome.Renders, rendered); err != nil {
			return outcome, RenderError{err}
		}
		r.Stage("validation")
		verdict, err := r.Validate(source, rendered)
		if err != nil {
			return outcome, err
		}
		outcome.Summary, outcome.Failed = outcome.Summary.Plus(verdict.Summary), outcome.Failed || verdict.Failed
		outcome.Schemas = append(outcome.Schemas, verdict.Schemas...)
		var replaced []validate.Finding
		outcome.Objects, replaced = merge(outcome.Objects, rendered.Objects, source.Facts.Namespace)
		outcome.Findings = slices.Concat(outcome.Findings, verdict.Findings, replaced)
	}
	return outcome, nil
}

// Validate judges one source's objects, and adds the renderer's warnings.
func (r Runner) Validate(source Source, rendered render.Result) (validate.Result, error) {
	options, done, err := r.Options(source)
	if err != nil {
		return validate.Result{}, err
	}
	defer done()
	verdict, err := validate.Objects(rendered.Objects, options)
	var warnings []validate.Finding
	for _, w := range rendered.Warnings {
		warnings = append(warnings, validate.Finding{
			Severity: validate.Warning, Code: w.Code, Object: w.Object, Path: w.Path.String(), Message: w.Message,
			File: w.Position.File, Line: w.Position.Line,
		})
	}
	warnings, failed := options.Judge(warnings)
	verdict.Findings, verdict.Failed = append(verdict.Findings, warnings...), verdict.Failed || failed
	return verdict, err
}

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
	options.Files, options.AppDir = ws, dir
	options.Namespace, options.APIVersions = source.Facts.Namespace, source.Served
	for _, written := range source.Settings.Schemas {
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
	return manifest.Ref{APIVersion: ref.Group(), Kind: ref.Kind, Namespace: cmp.Or(ref.Namespace, namespace), Name: ref.Name}
}

// merge adds a later source's objects, each of which replaces an earlier one of its name.
func merge(earlier, later []manifest.Object, namespace string) (merged []manifest.Object, warnings []validate.Finding) {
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
		at := winner.Origin.Locate(nil)
		warnings = append(warnings, validate.Finding{
			Severity: validate.Warning, Code: "duplicate-object", Object: new(winner.Ref()), File: at.File, Line: at.Line,
			Message: "replaces the one from " + object.Origin.Locate(nil).String() + ", because the later source wins",
		})
	}
	return append(merged, later...), warnings
}
