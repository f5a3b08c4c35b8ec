package check

import (
	"maps"
	"reflect"
	"regexp"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// markExisting marks the findings that the base has too. The base is validated only for the apps that have findings,
// and that it would not validate in the very same way.
func (r *run) markExisting() {
	if !slices.ContainsFunc(r.selected, func(a *review.App) bool { return len(a.Findings) > 0 }) {
		return
	}
	base := &run{Options: r.Options, loader: r.loader, Review: review.New(r.Base, nil, r.rulesOf)}
	earlier := map[*snapshot.App]*review.App{}
	for _, a := range base.Apps {
		earlier[a.Now] = a
	}
	var doubtful []*review.App
	for _, a := range r.selected {
		was := earlier[a.Base]
		if was == nil {
			continue
		}
		base.selected, was.Rules = append(base.selected, was), a.Rules
		if found, isValidated := r.validated.Load(a); isValidated && r.validatesAlike(a, found.(validation)) {
			was.Findings = slices.Clone(found.(validation).Findings)
		} else if len(a.Findings) > 0 {
			doubtful = append(doubtful, was)
		}
	}
	base.inspect(doubtful)
	for _, a := range r.selected {
		if was := earlier[a.Base]; was != nil {
			match(a.Findings, was.Findings)
		}
	}
}

func (r *run) validatesAlike(a *review.App, found validation) bool {
	sameData := func(a, b manifest.Object) bool { return reflect.DeepEqual(a.Data, b.Data) }
	sameCRDs := func(a, b []manifest.Object) bool { return slices.EqualFunc(a, b, sameData) }
	if !a.IsUnchanged() || a.Earlier != nil {
		return false
	}
	now, base := r.Now.DefinitionsFor(a.Now), r.Base.DefinitionsFor(a.Base)
	return maps.EqualFunc(now.CRDs, base.CRDs, sameCRDs) && len(now.SpecDirs) == len(base.SpecDirs) &&
		r.Base.ReadsAlike(r.Now, found.Reads)
}

// match marks as many findings of each kind as the base has.
func match(findings, earlier []finding.Finding) {
	left := map[fingerprint]int{}
	for _, f := range earlier {
		left[fingerprintOf(f)]++
	}
	for i, f := range findings {
		if key := fingerprintOf(f); left[key] > 0 {
			findings[i].Existing = true
			left[key]--
		}
	}
}

// fingerprint is what stays of a finding when lines and list items are added before it.
type fingerprint struct {
	code                finding.Code
	object              manifest.Ref
	file, path, message string
}

var lineNumbers = regexp.MustCompile(`:\d+\b`)

func fingerprintOf(f finding.Finding) fingerprint {
	key := fingerprint{code: f.Code, message: lineNumbers.ReplaceAllString(f.Message, "")}
	key.path = slices.DeleteFunc(slices.Clone(f.Path), func(step manifest.Step) bool { return step.IsIndex }).String()
	if key.file = f.File; f.Object != nil {
		key.object, key.file = *f.Object, ""
	}
	return key
}
