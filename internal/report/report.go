// Package report writes findings for people and for CI systems, one file per format.
package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

// Format is an output format.
type Format string

// The formats.
const (
	Text   Format = "text"
	JSON   Format = "json"
	GitHub Format = "github"
	SARIF  Format = "sarif"
	JUnit  Format = "junit"
	// Markdown is a pull request comment. Only a plan has this format.
	Markdown Format = "markdown"
)

// Formats returns the formats of a report of findings.
func Formats() []Format { return []Format{Text, JSON, GitHub, SARIF, JUnit} }

// PlanFormats returns the formats of a plan. Those for CI systems hold only its findings.
func PlanFormats() []Format { return slices.Insert(Formats(), 1, Markdown) }

// Report is the outcome of one command.
type Report struct {
	Summary validate.Summary
	// UncheckedKinds names what the summary counts as unchecked.
	UncheckedKinds validate.KindCounts
	Findings       []finding.Finding
	// Apps is filled by `cmp check` alone.
	Apps   []App
	Failed bool
	// CheckedNothing is set if every app was skipped.
	CheckedNothing bool
	// Ignored counts the warnings that a rule has silenced.
	Ignored int
	// StoppedOn lists the actions of --fail-on that a plan has.
	StoppedOn []string
	// Unread lists the manifests and values files that have changed, and that no app reads.
	Unread []string
	// Footnotes say what the run assumed, or could not look at. Every format for people ends with them.
	Footnotes []string
	// Clouds has what the change needs of each cloud.
	Clouds []Cloud
	// Loosened names the rules that the change relaxes. They hold only once it is merged.
	Loosened []string
}

// App is the outcome for one app. Its findings are those whose App is its Name.
type App struct {
	Name string `json:"name"`
	// Parent is the app that deploys this one.
	Parent  string           `json:"parent,omitempty"`
	Summary validate.Summary `json:"summary"`
	// UncheckedKinds is written as a part of the summary.
	UncheckedKinds validate.KindCounts `json:"-"`
	Failed         bool                `json:"failed"`
	// Skipped says why the app was not checked. Such an app has not passed, even if it has not failed.
	Skipped string `json:"skipped,omitempty"`
	Ignored int    `json:"ignored,omitempty"`
	// Untouched tells that the change leaves the Application alone, and all that the app read or may read.
	Untouched bool `json:"untouched,omitempty"`
	// StoodIn lists the encrypted files whose values were made up for the render.
	StoodIn []string `json:"stoodIn,omitempty"`
	// Changes is nil unless the app was compared with another revision.
	Changes *Changes `json:"changes,omitempty"`
	// Plan is shown in full only by WritePlan.
	Plan
}

// Changes counts the objects that differ between two revisions.
type Changes struct {
	Added   int `json:"added"`
	Changed int `json:"changed"`
	Removed int `json:"removed"`
}

func (c Changes) String() string {
	return fmt.Sprintf("%d added, %d changed, %d removed", c.Added, c.Changed, c.Removed)
}

// Style shapes a report.
type Style struct {
	Color bool
	// Max caps the findings that are listed, errors first. 0 lists all.
	Max int
	// Verbose lists what is otherwise counted: existing findings, the reason for each skip, and all of a list of names.
	Verbose bool
}

// Write writes the report with its findings sorted.
func Write(w io.Writer, format Format, r Report, style Style) error {
	if format == JSON {
		r.Apps = withoutPlans(r.Apps)
	}
	return write(w, format, r, style)
}

func write(w io.Writer, format Format, r Report, style Style) error {
	switch format {
	case JSON:
		r.Findings = merged(sorted(r.Findings, 0), true)
		return writeJSON(w, r)
	case GitHub:
		return writeGitHub(w, digestOf(r, Style{Verbose: style.Verbose}))
	case SARIF:
		return writeSARIF(w, digestOf(r, style))
	case JUnit:
		return writeJUnit(w, digestOf(r, Style{Verbose: style.Verbose}))
	default:
		return writeText(w, digestOf(r, style))
	}
}

// sentence is a finding without its place and severity, which each format gives in its own way.
func sentence(f finding.Finding) string {
	var text strings.Builder
	if f.Object != nil {
		text.WriteString(printable(f.Object.String()) + ": ")
	}
	if len(f.Path) > 0 {
		text.WriteString(printable(f.Path.String()) + ": ")
	}
	text.WriteString(PrintableLines(strings.TrimRight(f.Message, "\r\n")))
	if f.Hint != "" {
		text.WriteString("; " + printable(f.Hint))
	}
	if f.Schema != "" {
		text.WriteString(" (" + printable(f.Schema) + ")")
	}
	if f.Existing {
		text.WriteString(" (existing)")
	}
	return text.String()
}
