package validate

import (
	"cmp"
	"slices"
	"time"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Draft is a finding that has been neither weighed nor located. Locating may cost a render, so it is left until
// it is known which findings will be shown.
type Draft struct {
	Finding
	// Origin and At say where the finding lies. Origin is nil if File and Line already do.
	Origin manifest.Origin
	At     manifest.Path
	// Other, if set, is a second object. Its position at At ends the message.
	Other manifest.Origin
	// Level is that of the finding's source or object. If it is empty, that of the Options holds.
	Level Level
}

// Inspection is what was found, before any level is applied.
type Inspection struct {
	Summary        Summary
	UncheckedKinds KindCounts
	Drafts         []Draft
	// Schemas names the schemas that were used.
	Schemas []string
}

// Add takes in what was found about more objects.
func (in *Inspection) Add(more Inspection) {
	in.Summary = in.Summary.Plus(more.Summary)
	in.UncheckedKinds = in.UncheckedKinds.Plus(more.UncheckedKinds)
	in.Drafts = append(in.Drafts, more.Drafts...)
	in.Schemas = append(in.Schemas, more.Schemas...)
}

// Budget bounds the work of locating findings. The zero Budget has no bound.
type Budget struct {
	// Shown is how many findings will be shown. The others are not located.
	Shown int
	// Time is how long the origins that render again may take together.
	Time time.Duration
	// Render is how long one render took, and so what the next origin may cost.
	Render time.Duration
}

// Conclude weighs the drafts, and locates those that will be shown. These come first, in the order of Sort.
// No level excuses a finding with the code RenderFailed.
func (o Options) Conclude(in Inspection, budget Budget) Result {
	result := Result{Summary: in.Summary, UncheckedKinds: in.UncheckedKinds}
	result.Schemas = slices.Compact(slices.Sorted(slices.Values(in.Schemas)))
	var kept []Draft
	kept, result.Failed = o.weigh(in.Drafts)
	slices.SortStableFunc(kept, func(a, b Draft) int { return cmp.Compare(a.Severity, b.Severity) })

	shown, start := min(len(kept), cmp.Or(budget.Shown, len(kept))), time.Now()
	for i, draft := range kept {
		if i < shown {
			draft.locate(func(origin manifest.Origin) manifest.Position { return budget.find(origin, draft.At, start) })
		}
		result.Findings = append(result.Findings, draft.Finding)
	}
	Sort(result.Findings[:shown])
	return result
}

func (o Options) weigh(drafts []Draft) (kept []Draft, failed bool) {
	for _, draft := range drafts {
		level := cmp.Or(draft.Level, o.level())
		switch {
		case draft.Code == RenderFailed:
			level = Enforce
		case level == Off:
			continue
		case level == Warn:
			draft.Severity = Warning
		}
		kept = append(kept, draft)
		failed = failed || draft.Severity == Error || level == Strict
	}
	return kept, failed
}

func (d *Draft) locate(find func(manifest.Origin) manifest.Position) {
	if d.Origin != nil {
		at := find(d.Origin)
		d.File, d.Line = at.File, at.Line
	}
	if d.Other != nil {
		d.Message += find(d.Other).String()
	}
}

// costlyOrigin is an origin that renders again to find a line.
type costlyOrigin interface {
	// Roughly returns what is known of the object's position without another render.
	Roughly() manifest.Position
}

// find settles for a file's name where the line would cost more time than is left.
func (b Budget) find(origin manifest.Origin, at manifest.Path, start time.Time) manifest.Position {
	if costly, ok := origin.(costlyOrigin); ok && b.Time > 0 && time.Since(start)+b.Render > b.Time {
		return costly.Roughly()
	}
	return origin.Locate(at)
}
