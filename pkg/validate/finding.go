package validate

import (
	"cmp"
	"slices"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Severity is the weight of a finding.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// RenderFailed is the code of the finding that stands for an app or file that gave no objects to judge.
const RenderFailed = "render-failed"

// Finding is one fault. What is not known is empty. It never holds a Secret's value.
type Finding struct {
	Severity Severity `json:"severity"`
	// Code is stable; docs/validation.md lists them.
	Code    string        `json:"code"`
	App     string        `json:"app,omitempty"`
	Object  *manifest.Ref `json:"object,omitempty"`
	Path    string        `json:"path,omitempty"`
	Message string        `json:"message"`
	Hint    string        `json:"hint,omitempty"`
	File    string        `json:"file,omitempty"`
	Line    int           `json:"line,omitempty"`
	// Schema names the schema that judged the object.
	Schema string `json:"schema,omitempty"`
	// SetBy is the value that the field comes from. Only `cmp check` and `cmp plan` look for it.
	SetBy *SetBy `json:"setBy,omitempty"`
}

// SetBy is a Helm or ytt value that a user gave. It has either a File or a Setting.
type SetBy struct {
	Key  string `json:"key"`
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Setting names a setting that holds values itself, such as helm-parameters or plugin.env.
	Setting string `json:"setting,omitempty"`
}

// Summary counts objects. Each is valid, invalid or unchecked.
// An object with an error is invalid even where its level turns that error into a warning.
type Summary struct {
	Objects   int `json:"objects"`
	Valid     int `json:"valid"`
	Invalid   int `json:"invalid"`
	Unchecked int `json:"unchecked"`
}

// Plus returns the sum of two summaries.
func (s Summary) Plus(other Summary) Summary {
	return Summary{
		s.Objects + other.Objects, s.Valid + other.Valid, s.Invalid + other.Invalid, s.Unchecked + other.Unchecked,
	}
}

// Result is the verdict on a set of objects.
type Result struct {
	Summary Summary
	// UncheckedKinds names the objects that the summary counts as unchecked.
	UncheckedKinds KindCounts
	// Findings are in the order of Sort.
	Findings []Finding
	// Schemas names the schemas that were used.
	Schemas []string
	// Failed takes the level, the floor and each object's annotation into account.
	Failed bool
}

// Sort puts errors before warnings, and each of those in the order of app, file and line.
func Sort(findings []Finding) {
	name := func(f Finding) string {
		if f.Object == nil {
			return ""
		}
		return f.Object.String() + " " + f.Object.Namespace
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		if order := cmp.Or(cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.App, b.App),
			cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(name(a), name(b)), cmp.Compare(a.Path, b.Path),
			cmp.Compare(a.Code, b.Code), cmp.Compare(a.Message, b.Message))
	})
}
