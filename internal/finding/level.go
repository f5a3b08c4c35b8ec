package finding

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// LevelAnnotation relaxes the level for one object.
const LevelAnnotation = "cmp-ytt/validation"

// Level says what findings do to a run.
type Level string

// The levels, from the most demanding.
const (
	// Strict fails on errors and on warnings.
	Strict Level = "strict"
	// Enforce fails on errors.
	Enforce Level = "enforce"
	// Warn reports errors as warnings.
	Warn Level = "warn"
	// Off checks nothing.
	Off Level = "off"
)

// ParseLevel returns the level of that name.
func ParseLevel(name string) (Level, error) {
	if Level(name).rank() < 0 {
		return "", fmt.Errorf("%q is not a validation level; use strict, enforce, warn or off", name)
	}
	return Level(name), nil
}

func (l Level) rank() int { return slices.Index([]Level{Off, Warn, Enforce, Strict}, l) }

// AtLeast returns the stricter of two levels. Any level is stricter than the empty one.
func (l Level) AtLeast(floor Level) Level {
	if l.rank() < floor.rank() {
		return floor
	}
	return l
}

// Levels is an app's choice of a level, which is Enforce by default, and the lowest level that the operator lets
// an app or an object choose, which is Off by default.
type Levels struct{ Level, Floor Level }

// OfApp returns the level that holds for the app.
func (l Levels) OfApp() Level { return cmp.Or(l.Level, Enforce).AtLeast(l.Floor) }

// Of returns the level that holds for an object, whose annotation may relax that of its app.
func (l Levels) Of(object manifest.Object) Level {
	own := Level(object.Text("metadata", "annotations", LevelAnnotation))
	if (own == Warn || own == Off) && own.rank() < l.OfApp().rank() {
		return own.AtLeast(l.Floor)
	}
	return l.OfApp()
}

// ApplyLevels drops the findings whose level is Off, and makes warnings of those whose level is Warn. It tells
// whether the rest fail the run, which an Existing one never does. No level changes a RenderFailed.
func ApplyLevels(findings []Finding, levels Levels) (kept []Finding, failed bool) {
	for _, f := range findings {
		level := cmp.Or(f.Level, levels.OfApp())
		switch {
		case f.Code == RenderFailed:
			level = Enforce
		case level == Off:
			continue
		case level == Warn:
			f.Severity = Warning
		}
		kept = append(kept, f)
		failed = failed || !f.Existing && (f.Severity == Error || level == Strict)
	}
	return kept, failed
}
