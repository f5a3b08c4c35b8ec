package plan

import (
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// coverChanges gives all apps one redactor, and each change its covered content. Nothing is shown before that.
func coverChanges(apps []*app) {
	redactor := &redact.Redactor{}
	for _, a := range apps {
		a.redactor = redactor
		for _, revision := range []*review.Revision{a.Base, a.Now} {
			if revision != nil {
				redactor.AddCredentials(revision.Application)
				redactor.AddCredentials(revision.Objects...)
			}
		}
	}
	for _, a := range apps {
		for _, c := range a.changes {
			c.oldContent, c.content = a.content(c.from.Base, c.before), a.content(a.Now, c.after)
		}
	}
}

// content returns a copy of an object without what names it, and with its secret values covered.
func (a *app) content(revision *review.Revision, member *kinds.Member) map[string]any {
	if member == nil {
		return nil
	}
	content := a.redactor.Cover(member.Object, revision.Hidden[member.Ref()])
	delete(content, "kind")
	delete(tree.Map(content, "metadata"), "name")
	delete(tree.Map(content, "metadata"), "namespace")
	return content
}

// refOf names an object, without the parts of its name that were encrypted.
func (a *app) refOf(member *kinds.Member) manifest.Ref {
	ref := member.Ref()
	ref.Name = member.ID.Name
	return a.redactor.Name(ref)
}

// show returns an effect without secrets.
func (a *app) show(effect kinds.Effect) report.Effect {
	r := a.redactor
	shown := report.Effect{Action: effect.Action, Object: r.Name(effect.Object), Machines: effect.Machines}
	for _, reason := range effect.Reasons {
		change := redact.Uncover(
			r.CoverField(reason.Object, reason.Path, reason.From), r.CoverField(reason.Object, reason.Path, reason.To))
		shown.Reasons = append(shown.Reasons, report.Reason{
			Object: r.Name(reason.Object),
			Field:  fieldOf(r.Sentence(reason.Path.String()), change),
			At:     reason.Path,
			Label:  r.Sentence(reason.Label),
		})
	}
	// A count that was encrypted is a secret, or else only a stand-in.
	isHiddenCount := func(reason report.Reason) bool { return reason.Hidden && reason.Label == "replicas" }
	if effect.Machines != nil && (r.IsHidden(effect.Object, manifest.Keys("spec", "replicas")) ||
		slices.ContainsFunc(shown.Reasons, isHiddenCount)) {
		r.HideValue(int64(*effect.Machines))
		shown.Machines = nil
	}
	shown.Summary, shown.Note = r.Sentence(effect.Summary), r.Sentence(effect.Note)
	return shown
}

func fieldOf(path string, change redact.Change) report.Field {
	return report.Field{Path: path, From: change.From, To: change.To, Hidden: change.Hidden}
}
