package report

import (
	"io"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Plan is what a change does to one app.
type Plan struct {
	// Action is Add or Remove for an app that comes or goes.
	Action DiffAction `json:"action,omitempty"`
	// MovedFrom is the name that the app had at the base, if that was another.
	MovedFrom string `json:"movedFrom,omitempty"`
	// NotCompared says why the app's effects and diffs are not known.
	NotCompared string `json:"notCompared,omitempty"`
	// Cautions are what may go wrong while Argo CD carries the change out.
	Cautions []string `json:"cautions,omitempty"`
	Effects  []Effect `json:"effects,omitempty"`
	// Application lists the changed settings of an Application that is among no app's objects.
	Application []Field `json:"application,omitempty"`
	Diffs       []Diff  `json:"diffs,omitempty"`
}

func (p Plan) isEmpty() bool {
	return p.Action == "" && p.MovedFrom == "" && len(p.Cautions)+len(p.Effects)+len(p.Application)+len(p.Diffs) == 0
}

// Effect is one consequence of a change, with nothing secret left in it.
type Effect struct {
	Action kinds.Action `json:"action"`
	Object manifest.Ref `json:"object"`
	// Group names the group of machines. It is empty for a control plane.
	Group string `json:"-"`
	// Machines is nil where Git cannot tell how many.
	Machines *int     `json:"machines,omitempty"`
	Reasons  []Reason `json:"reasons,omitempty"`
	Summary  string   `json:"summary"`
	Note     string   `json:"note,omitempty"`
	// Destroys is set if something that exists is lost.
	Destroys bool `json:"destroys,omitempty"`
	// Uncertain is set if Git cannot tell whether it happens, and Recreates if the object is rendered all the same.
	// IsPlain is set for a deletion of which there is no more to say.
	Uncertain, Recreates, IsPlain bool `json:"-"`
	// SetBy is the value that the first reason with one comes from.
	SetBy *finding.SetBy `json:"setBy,omitempty"`
}

// Reason is a field whose change causes an effect.
type Reason struct {
	// Object holds the field. It may be a template that the effect's object refers to.
	Object manifest.Ref `json:"object"`
	Field
	SetBy *finding.SetBy `json:"setBy,omitempty"`
	// Label is the field's short name.
	Label string `json:"-"`
}

// DiffAction is what happens to an object or an app.
type DiffAction string

// The actions of a diff.
const (
	Add    DiffAction = "add"
	Change DiffAction = "change"
	Remove DiffAction = "remove"
)

// Diff is an object that differs between two revisions.
type Diff struct {
	Action DiffAction   `json:"action"`
	Object manifest.Ref `json:"object"`
	// MovedFrom is the app that rendered the object at the base, if that was another.
	MovedFrom string `json:"movedFrom,omitempty"`
	// Replaces and ReplacedBy tie an added object to the removed one whose place it takes in a reference.
	// The Fields of the added one are then those in which the two differ.
	Replaces   string `json:"replaces,omitempty"`
	ReplacedBy string `json:"replacedBy,omitempty"`
	// Kept says why a removed object stays in the cluster.
	Kept   string  `json:"kept,omitempty"`
	Fields []Field `json:"fields,omitempty"`
}

// Field is a field that differs. From and To are decoded YAML, and nil for an absent field.
type Field struct {
	Path string `json:"path"`
	From any    `json:"from,omitempty"`
	To   any    `json:"to,omitempty"`
	// Hidden is set if From and To are only masks.
	Hidden bool `json:"hidden,omitempty"`
	// ChangedBy names the plain values whose change lies behind a hidden one.
	ChangedBy []finding.SetBy `json:"changedBy,omitempty"`
	// Reordered is set for a list whose items have changed places. From and To then list their keys.
	Reordered bool `json:"reordered,omitempty"`
	// Unstable is set if the field also holds the time or a random value, so that each render gives another.
	Unstable bool `json:"unstable,omitempty"`
	// At leads to the field in its object.
	At manifest.Path `json:"-"`
}

// StopOn fails the report, and each app in it, that has an effect with one of some actions.
// [kinds.Destroy] stands for several.
func (r *Report) StopOn(actions []string) {
	for i, app := range r.Apps {
		for _, effect := range app.Effects {
			destroys := effect.Action.Deletes() && slices.Contains(actions, kinds.Destroy)
			if destroys || slices.Contains(actions, string(effect.Action)) {
				r.Failed, r.Apps[i].Failed = true, true
				r.StoppedOn = append(r.StoppedOn, string(effect.Action))
			}
		}
	}
	r.StoppedOn = slices.Compact(slices.Sorted(slices.Values(r.StoppedOn)))
}

// withoutPlans returns the apps as `cmp check` reports them in JSON.
func withoutPlans(apps []App) []App {
	apps = slices.Clone(apps)
	for i := range apps {
		apps[i].Plan = Plan{}
	}
	return apps
}

// machineLines is what `cmp check` says of a plan: what becomes of machines and their templates, and what is
// left behind.
func (p Plan) machineLines() []string {
	var lines []string
	for _, effect := range p.Effects {
		switch effect.Action {
		case kinds.ReplaceMachines, kinds.DeleteMachines:
			lines = append(lines, "  "+printable(effect.Summary))
		case kinds.NoRollout, kinds.Orphan:
			lines = append(lines, "  "+printable(effect.Summary+"; "+effect.Note))
		}
	}
	for _, diff := range p.Diffs {
		// Cluster API requires the kind of every template to end in this word.
		if diff.ReplacedBy != "" && diff.Kept == "" && strings.HasSuffix(diff.Object.Kind, "Template") {
			lines = append(lines, "  "+printable("prunes "+diff.Object.String()+", whose place "+diff.ReplacedBy+" takes"))
		}
	}
	return lines
}

// WritePlan writes a report whose apps have plans.
func WritePlan(w io.Writer, format Format, r Report, style Style) error {
	switch format {
	case Text:
		return writeLines(w, style.planText(outlineOf(r, style)))
	case Markdown:
		return writeLines(w, []string{strings.TrimSuffix(planMarkdown(outlineOf(r, style)), "\n")})
	}
	return write(w, format, r, style)
}
