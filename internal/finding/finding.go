// Package finding is the one type for something that is wrong, with its codes, and the steps that every finding
// takes before it is reported: [Locate], [Ignore] and [ApplyLevels].
package finding

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Severity tells whether a finding is an error or a warning.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Finding is one thing that is wrong. What is not known is empty. It never holds a Secret's value.
// Once it is located, it can be sent with encoding/gob.
type Finding struct {
	Severity Severity      `json:"severity"`
	Code     Code          `json:"code"`
	App      string        `json:"app,omitempty"`
	Object   *manifest.Ref `json:"object,omitempty"`
	Path     manifest.Path `json:"path,omitempty"`
	Message  string        `json:"message"`
	Hint     string        `json:"hint,omitempty"`
	File     string        `json:"file,omitempty"`
	Line     int           `json:"line,omitempty"`
	// Schema names the schema that the object was validated against.
	Schema string `json:"schema,omitempty"`
	// SetBy is the value that the field comes from. Only check and plan look for it.
	SetBy *SetBy `json:"setBy,omitempty"`
	// Existing tells that the base revision has the same finding.
	Existing bool `json:"existing,omitempty"`

	// Apps lists all the apps that share the finding, if a report gives it once for several. App is the first.
	Apps []string `json:"apps,omitempty"`

	// Need stands for the messages of all the apps that lack the same. Example is what this app's message adds to it.
	Need, Example string `json:"-"`
	// Origin is that of the object, until [Locate] has turned it and Path into File and Line.
	Origin manifest.Origin `json:"-"`
	// Other is the origin of a second object. [Locate] ends the message with its position.
	Other manifest.Origin `json:"-"`
	// Level is that of the finding's source or object. If it is empty, that of the app holds.
	Level Level `json:"-"`
	// Refusal decides the Severity of a finding that an owner of kinds returns.
	Refusal Refusal `json:"-"`
	// Target is what a dangling reference names.
	Target *manifest.ID `json:"-"`

	// unmasked is the Path before [Finding.Mask], which [Locate] needs.
	unmasked manifest.Path
}

// SetBy is a Helm or ytt value that a user gave. It has either a File or a Setting.
type SetBy struct {
	Key  string `json:"key"`
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Setting names a setting that holds values itself, such as helm-parameters or plugin.env.
	Setting string `json:"setting,omitempty"`
}

// Refusal says when a cluster refuses an object for a finding.
type Refusal int

// The cases in which a cluster refuses an object.
const (
	// Always holds whatever the cluster has, and however Argo CD applies.
	Always Refusal = iota
	// AsNew holds for a new object. The object may be a partial one for server-side apply, and the rule may be
	// newer than the cluster, or not applied on update.
	AsNew
	// ClientSide holds only under client-side apply.
	ClientSide
	// ServerSide holds only under server-side apply.
	ServerSide
	// Never is for what the cluster takes, but the author probably did not mean.
	Never
)

// Equal tells whether two located findings are the same in all that they hold.
func (f Finding) Equal(other Finding) bool { return reflect.DeepEqual(f, other) }

// AddHint puts a further clause at the end of the hint.
func (f *Finding) AddHint(clause string) { f.Hint = strings.TrimPrefix(f.Hint+"; "+clause, "; ") }

// Mask applies a function to each text of the finding that may hold a value.
func (f *Finding) Mask(mask func(string) string) {
	if f.Origin != nil && f.unmasked == nil {
		f.unmasked = f.Path
	}
	f.Path, f.Message, f.Hint = slices.Clone(f.Path), mask(f.Message), mask(f.Hint)
	for i, step := range f.Path {
		f.Path[i].Key = mask(step.Key)
	}
	if f.Object != nil {
		object := *f.Object
		object.Namespace, object.Name = mask(object.Namespace), mask(object.Name)
		f.Object = &object
	}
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
		return cmp.Or(cmp.Compare(name(a), name(b)), cmp.Compare(a.Path.String(), b.Path.String()),
			cmp.Compare(a.Code, b.Code), cmp.Compare(a.Message, b.Message))
	})
}
