package plan

import (
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// coverChanges teaches the redactor, and covers the content of each change. Nothing is shown before that.
func (p *planner) coverChanges() {
	for _, app := range slices.Concat(p.Base.Apps, p.Now.Apps) {
		p.redactor.AddCredentials(app.Application())
		p.redactor.AddCredentials(app.Objects...)
		if app.IsAddon() {
			p.redactor.AddCredentials(app.Addon.Application)
			for _, secret := range app.Addon.Secrets {
				p.redactor.AddDecrypted(secret)
			}
		}
	}
	for _, a := range p.Apps {
		for _, c := range a.Changes {
			p.cover(c.From.Base, c.Before)
			p.cover(a.Now, c.After)
		}
	}
}

// cover keeps a copy of an object without what names it, and with its secret values covered.
func (p *planner) cover(app *snapshot.App, member *kinds.Member) {
	if member == nil {
		return
	}
	content := p.redactor.Cover(member.Object, app.Hidden[member.Ref()])
	delete(content, "kind")
	delete(tree.Map(content, "metadata"), "name")
	delete(tree.Map(content, "metadata"), "namespace")
	p.contents[member] = content
}

// refOf names an object, without the parts of its name that were encrypted.
func (p *planner) refOf(member *kinds.Member) manifest.Ref {
	ref := member.Ref()
	ref.Name = member.ID.Name
	return p.redactor.Name(ref)
}

// show returns an effect without secrets.
func (p *planner) show(effect kinds.Effect) report.Effect {
	r := p.redactor
	shown := report.Effect{
		Action: effect.Action, Object: r.Name(effect.Object), Group: effect.Group, Machines: effect.Machines,
	}
	shown.Uncertain = effect.Uncertain
	for _, reason := range effect.Reasons {
		change := redact.Uncover(
			r.CoverField(reason.Object, reason.Path, reason.From), r.CoverField(reason.Object, reason.Path, reason.To))
		shown.Reasons = append(shown.Reasons, report.Reason{
			Object: r.Name(reason.Object),
			Field:  fieldOf(r.Sentence(reason.Path.String()), reason.Path, change),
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

func fieldOf(name string, at manifest.Path, change redact.Change) report.Field {
	return report.Field{Path: name, At: at, From: change.From, To: change.To, Hidden: change.Hidden}
}
