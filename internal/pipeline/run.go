// Package pipeline takes one app through the stages: render, validate, and conclude.
package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/engine/helm"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

// Runner renders and validates. It serves one goroutine.
type Runner struct {
	*render.Renderer
	// Validation is the operator's part of the options.
	Validation validate.Options
	// Budget bounds the locating of findings. The Runner fills in its Render.
	Budget finding.Budget
}

// RenderError marks an error as a failure to render. Any other error of a Runner is a fault of the settings.
type RenderError struct{ Err error }

func (e RenderError) Error() string { return e.Err.Error() }
func (e RenderError) Unwrap() error { return e.Err }

// Draft is an app's objects, and what was found about them before any level is applied. It can be sent to another
// process once its findings are located.
type Draft struct {
	App argocd.App
	// Objects are what Argo CD would apply, of all sources together. SourceOf gives the index of each one's source.
	Objects  []manifest.Object
	SourceOf []int
	validate.Inspection
	// StoodIn lists the encrypted files whose values got stand-ins, and Hidden the fields that depend on those.
	StoodIn []string
	Hidden  Hidden
	// Guessed is Hidden without the fields that only follow from booleans, whose stand-ins are the real values.
	Guessed Hidden
	// Encrypted tells what the render did with each encrypted string and number.
	Encrypted []sops.Value
	Asked     helm.Asked
	// Uses lists the directories that served the app as bases, components, charts or ytt inputs.
	Uses []string
	// Chart and ChartVersion are those of the first source's Helm chart.
	Chart, ChartVersion string
	// AssumedFlags are the flags that the app needs in a kustomize.buildOptions that is not known.
	AssumedFlags []string
	// Details tells which pipelines and values were used.
	Details string

	// renders returns the result for each source, and slowest is the time of the longest.
	renders func() []render.Result
	slowest time.Duration
}

// Render renders each source alone, as Argo CD would. After an error, the draft has no objects.
func (r Runner) Render(ctx context.Context, app argocd.App) (Draft, error) {
	var renders []render.Result
	draft := Draft{App: app, renders: func() []render.Result { return renders }}
	for _, source := range app.Sources {
		start := time.Now()
		rendered, err := r.Renderer.Render(ctx, source)
		draft.slowest = max(draft.slowest, time.Since(start))
		renders = append(renders, rendered)
		draft.StoodIn = union(draft.StoodIn, rendered.StoodIn)
		if source.Native.Tool != "" && source.Native.BuildOptions.From == "" {
			draft.AssumedFlags = union(draft.AssumedFlags, rendered.BuildFlags)
		}
		draft.Uses, draft.Details = append(draft.Uses, rendered.Uses...), draft.Details+describe(source, rendered)
		if draft.Asked.Add(rendered.Asked); err != nil {
			draft.Objects = nil
			return draft, RenderError{err}
		}
		draft.Chart, draft.ChartVersion = renders[0].Chart, renders[0].ChartVersion
		hidden := r.Hidden(ctx, source, rendered)
		draft.Hidden = draft.Hidden.Plus(hidden.Guessed).Plus(hidden.Flipped)
		draft.Guessed, draft.Encrypted = draft.Guessed.Plus(hidden.Guessed), append(draft.Encrypted, hidden.Values...)
		for _, found := range slices.Concat(rendered.Warnings, draft.merge(len(renders)-1, rendered.Objects)) {
			found.Level = r.Levels(source).OfApp()
			draft.Findings = append(draft.Findings, found)
		}
	}
	return draft, nil
}

// union returns each entry of some lists once, in order.
func union(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

// DraftOf returns the objects that some renders of an app's sources give together.
func DraftOf(app argocd.App, renders []render.Result) Draft {
	draft := Draft{App: app, renders: func() []render.Result { return renders }}
	for i, rendered := range renders {
		draft.merge(i, rendered.Objects)
	}
	return draft
}

// merge adds a later source's objects, each of which replaces an earlier one with its ID.
func (d *Draft) merge(source int, later []manifest.Object) (replaced []finding.Finding) {
	earlier, sources := d.Objects, d.SourceOf
	d.Objects, d.SourceOf = nil, nil
	if len(earlier) > 0 {
		scopes, namespace := kinds.ScopesOf(earlier, later), d.App.Sources[source].Facts.Namespace
		winners := map[manifest.ID]manifest.Object{}
		for _, object := range later {
			winners[scopes.ID(object, namespace)] = object
		}
		for i, object := range earlier {
			winner, found := winners[scopes.ID(object, namespace)]
			if !found || object.Ref().Name == "" {
				d.Objects, d.SourceOf = append(d.Objects, object), append(d.SourceOf, sources[i])
				continue
			}
			replaced = append(replaced, finding.Finding{
				Severity: finding.Warning, Code: finding.DuplicateObject, Object: new(winner.Ref()),
				Message: "replaces the one from ", Hint: "the later source wins", Origin: winner.Origin, Other: object.Origin,
			})
		}
	}
	d.Objects, d.SourceOf = append(d.Objects, later...), append(d.SourceOf, slices.Repeat([]int{source}, len(later))...)
	return replaced
}

// Resume takes up a draft from another process. The app is rendered again only if a finding needs its line.
func (r Runner) Resume(ctx context.Context, draft *Draft) {
	again := sync.OnceValue(func() Draft {
		draft, _ := r.Render(ctx, draft.App) // It has rendered before.
		return draft
	})
	draft.renders = func() []render.Result { return again().renders() }
	for i := range draft.Objects {
		draft.Objects[i].Origin = manifest.OriginFunc(func(path manifest.Path) manifest.Position {
			if objects := again().Objects; i < len(objects) {
				return objects[i].Origin.Locate(path)
			}
			return manifest.Position{}
		})
	}
}

// Inspect validates each object by the schemas of its own source, and adds what it finds to the draft. before runs
// parallel to the objects, and holds the earlier self of each. It is nil if there is no earlier revision.
func (r Runner) Inspect(ctx context.Context, draft *Draft, before []manifest.Object) error {
	r.Stage("validation")
	for i, source := range draft.App.Sources {
		from, _ := slices.BinarySearch(draft.SourceOf, i)
		to, _ := slices.BinarySearch(draft.SourceOf, i+1)
		options := r.Validation
		options.Policy, options.APIVersions = draft.App.Policy, draft.App.Served
		if before != nil {
			options.Before = before[from:to]
		}
		inspection, err := inspect(source, draft.Objects[from:to], options)
		if err != nil {
			return err
		}
		retyped := sync.OnceValue(func() Hidden { return r.Retyped(ctx, source, draft.renders()[i]) })
		draft.Add(withoutGuessedTypes(inspection, retyped))
	}
	draft.Screen()
	return nil
}

func inspect(source render.Source, objects []manifest.Object, options validate.Options) (validate.Inspection, error) {
	ws, dir, err := source.Open()
	if err != nil {
		return validate.Inspection{}, err
	}
	defer ws.Close()
	options.Files, options.AppDir, options.Level = ws, dir, cmp.Or(source.Validation, options.Level)
	options.KubeVersion, options.Namespace = source.Facts.KubeVersion, source.Facts.Namespace
	for _, name := range source.Schemas {
		if !catalog.IsURL(name) {
			if name, err = ws.Resolve(dir, name); err != nil {
				return validate.Inspection{}, fmt.Errorf("schemas: %w", err)
			}
		}
		options.Schemas = append(options.Schemas, name)
	}
	return validate.Inspect(objects, options)
}

// Levels returns those that hold for a source's findings.
func (r Runner) Levels(source render.Source) finding.Levels {
	return finding.Levels{Level: cmp.Or(source.Validation, r.Validation.Level), Floor: r.Validation.Floor}
}

// Locate locates all of a draft's findings within the Runner's budget.
func (r Runner) Locate(draft *Draft) {
	r.Stage("locating")
	r.Budget.Render = draft.slowest
	finding.Locate(draft.Findings, r.Budget)
}

// Conclude applies the levels to a draft's findings, and locates those that will be shown. It also returns how many
// warnings the setting ignore has silenced.
func (r Runner) Conclude(draft Draft) (result validate.Result, ignored int) {
	if rules := draft.App.Ignore(); len(rules) > 0 {
		// A rule may name a file, so all findings need theirs.
		r.Locate(&draft)
		draft.Findings, ignored = finding.Ignore(draft.Findings, rules, r.Validation.Levels(), draft.App.Name)
	} else if len(draft.Findings) > 0 {
		r.Stage("locating")
	}
	r.Budget.Render = draft.slowest
	return r.Validation.Conclude(draft.Inspection, r.Budget), ignored
}

// LocatingTime is the part of the operator's timeout that may go into finding lines. A warning's line is not
// worth a render that times out.
func LocatingTime(timeout time.Duration) time.Duration { return timeout / 10 }
