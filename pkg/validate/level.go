package validate

import (
	"fmt"
	"slices"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// annotation relaxes the level for one object.
const annotation = "cmp-ytt/validation"

// Level says what findings do to a run. The empty Level is Enforce as Options.Level, and Off as Options.Floor.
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

func (l Level) atLeast(floor Level) Level {
	if l.rank() < floor.rank() {
		return floor
	}
	return l
}

func (o Options) level() Level {
	if o.Level.rank() < 0 {
		return Enforce.atLeast(o.Floor)
	}
	return o.Level.atLeast(o.Floor)
}

// LevelOf returns the level that holds for an object, whose annotation may relax that of the options.
func (o Options) LevelOf(object manifest.Object) Level {
	own := Level(object.Text("metadata", "annotations", annotation))
	if (own == Warn || own == Off) && own.rank() < o.level().rank() {
		return own.atLeast(o.Floor)
	}
	return o.level()
}

func annotationFaults(object manifest.Object) []fault {
	if own := Level(object.Text("metadata", "annotations", annotation)); own == "" || own == Warn || own == Off {
		return nil
	}
	return []fault{{code: codeAnnotation, path: manifest.Keys("metadata", "annotations", annotation), warning: true,
		message: `must be "warn" or "off", so it has no effect`}}
}

// Judge applies the level and the floor to findings that were made elsewhere.
// No level excuses a finding with the code RenderFailed.
func (o Options) Judge(findings []Finding) (kept []Finding, failed bool) {
	drafts := make([]Draft, len(findings))
	for i, finding := range findings {
		drafts[i].Finding = finding
	}
	drafts, failed = o.weigh(drafts)
	for _, draft := range drafts {
		kept = append(kept, draft.Finding)
	}
	return kept, failed
}
