package finding

import (
	"time"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Budget bounds the work of locating findings, each of which may cost a render. The zero Budget has no bound.
type Budget struct {
	// Shown is how many findings will be shown. [Locate] leaves it to its caller to pass only those.
	Shown int
	// Time is how long the origins that render again may take together.
	Time time.Duration
	// Render is how long one render took, and so what the next origin may cost.
	Render time.Duration
}

// Locate gives each finding the File and Line of its Origin, and clears Origin and Other. It settles for a file's
// name where the line would cost more time than is left.
func Locate(findings []Finding, budget Budget) {
	start := time.Now()
	find := func(origin manifest.Origin, at manifest.Path) manifest.Position {
		if budget.Time > 0 && time.Since(start)+budget.Render > budget.Time {
			return manifest.Roughly(origin, at)
		}
		return origin.Locate(at)
	}
	for i := range findings {
		f := &findings[i]
		path := f.Path
		if f.unmasked != nil {
			path = f.unmasked
		}
		if f.Origin != nil {
			at := find(f.Origin, path)
			f.File, f.Line = at.File, at.Line
		}
		if f.Other != nil {
			f.Message += find(f.Other, path).String()
		}
		f.Origin, f.Other, f.unmasked = nil, nil, nil
	}
}
