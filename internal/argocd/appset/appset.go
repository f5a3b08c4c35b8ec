// Package appset turns an ApplicationSet into the Applications that Argo CD's controller would create.
//
// A generator yields sets of parameters, and each set fills in the template once. The tests in test/e2e compare
// the result with that of Argo CD's own generators.
package appset

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/suggest"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// MaxApplications bounds what one ApplicationSet, and each generator in it, may yield.
const MaxApplications = 20_000

// Inputs are what the controller would ask Git and its own cluster for.
type Inputs struct {
	// Open returns a repository at a revision. Expand closes the workspace.
	Open func(repoURL, revision string) (*workspace.Workspace, error)
	// Clusters is nil if nobody has said which clusters there are.
	Clusters []Cluster
	// Config is that of the set's Argo CD.
	Config argocd.Config
}

// Result is what an ApplicationSet yields. A fault costs only the Applications that it touches.
// It is plain data, so that a set can be expanded in another process.
type Result struct {
	Applications []Generated
	// Failures have the field of the set that is the cause.
	Failures []*finding.Failure
}

// expansion is the work on one set.
type expansion struct {
	Inputs
	set    manifest.Object
	spec   setSpec
	filler *filler
	// names and reported hold the names of the Applications, and the reasons of the failures, in result.
	names, reported map[string]bool
	result          Result
	// firstCost has the name of the first Application that each fault has cost.
	firstCost map[string]string
}

// setSpec is the part of an ApplicationSet's spec that decides which Applications there are.
type setSpec struct {
	Generators        []map[string]any `json:"generators"`
	Template          map[string]any   `json:"template"`
	TemplatePatch     *string          `json:"templatePatch"`
	GoTemplate        bool             `json:"goTemplate"`
	GoTemplateOptions []string         `json:"goTemplateOptions"`
	SyncPolicy        struct {
		PreserveResourcesOnDeletion bool `json:"preserveResourcesOnDeletion"`
	} `json:"syncPolicy"`
}

// Expand returns the Applications of a set.
func Expand(set manifest.Object, inputs Inputs) Result {
	e := &expansion{
		Inputs: inputs, set: set, names: map[string]bool{}, reported: map[string]bool{}, firstCost: map[string]string{},
	}
	if err := e.readSpec(); err != nil {
		e.report(err)
		return e.result
	}
	for i, written := range e.spec.Generators {
		generators, err := generatorsIn(written, manifest.Keys("spec", "generators").Index(i))
		// Argo CD makes nothing of an empty entry. A set that only serves an operator as a template has one.
		if err != nil && len(written) > 0 {
			e.report(err)
		}
		for _, g := range generators {
			e.addApplications(g)
		}
	}
	return e.result
}

func (e *expansion) readSpec() (err error) {
	at := manifest.Keys("spec")
	if err := argocd.Recode(e.set.Data["spec"], &e.spec); err != nil {
		return faultAt(at, err)
	}
	switch {
	case e.spec.Generators == nil:
		return e.missing("generators")
	case e.spec.Template == nil:
		return e.missing("template")
	case !e.spec.GoTemplate:
		e.filler = &filler{}
		return nil
	}
	e.filler, err = newGoFiller(e.spec.GoTemplateOptions)
	return faultAt(at.Key("goTemplateOptions"), err)
}

// missing fails a set that has misspelt a field of its spec, and skips one that only lacks it. A kustomization's
// patch for another set looks just like that.
func (e *expansion) missing(field string) error {
	at := manifest.Keys("spec")
	spec, _ := e.set.Data["spec"].(map[string]any)
	if typo := suggest.Nearest(field, slices.Sorted(maps.Keys(spec))); typo != "" {
		return faultAt(at.Key(typo), fmt.Errorf("unknown field; did you mean %s?", field))
	}
	return faultAt(at, finding.Skip("%s is missing, so this is at most a patch for another set", field))
}

func (e *expansion) addApplications(g generator) {
	sets, err := e.run(g, nil)
	if err != nil {
		e.report(err)
		return
	}
	template := e.templateFor(g)
	for _, params := range sets {
		application, err := e.application(template, params)
		name := application.Application.Ref().Name
		switch {
		case err != nil:
			e.report(err)
		case e.names[name]:
			e.report(faultAt(template.pathOf(manifest.Keys("metadata", "name")),
				fmt.Errorf("two Applications are named %s, and Argo CD refuses the second", name)))
		case len(e.names) == MaxApplications:
			e.report(faultAt(g.at, errTooMany))
			return
		default:
			e.names[name] = true
			e.result.Applications = append(e.result.Applications, application)
		}
	}
}

// fieldError is an error in one field of the set.
type fieldError struct {
	at  manifest.Path
	err error
}

func (f *fieldError) Error() string { return f.at.String() + ": " + f.err.Error() }
func (f *fieldError) Unwrap() error { return f.err }

// faultAt places an error, unless it is nil or has a place already.
func faultAt(at manifest.Path, err error) error {
	if _, placed := errors.AsType[*fieldError](err); err == nil || placed {
		return err
	}
	return &fieldError{at, err}
}

// report adds a fault to the result, once.
func (e *expansion) report(err error) {
	failure := finding.FailureOf(err, finding.Broken)
	failure.Position, failure.Reason = manifest.Position{}, e.set.Ref().String()+": "+err.Error()
	if e.reported[failure.Reason] {
		return
	}
	e.reported[failure.Reason] = true
	if placed, ok := errors.AsType[*fieldError](err); ok {
		failure.Field = placed.at
	}
	e.result.Failures = append(e.result.Failures, failure)
}
