package plan

import (
	"reflect"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/owners"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// held names an object of the base by the app that rendered it.
type held struct {
	app string
	id  manifest.ID
}

// recreation is why Argo CD deletes an object that is still rendered, and then makes it again.
type recreation struct {
	why string
	// isRoutine tells that each sync did so before this change too. Only a certain loss is then worth a word.
	isRoutine bool
}

func (p *planner) findRecreations() {
	for _, a := range p.Apps {
		for _, c := range a.Changes {
			from := c.From
			if from == a || from.Now != nil || isDirectory(from.Base) || from.Base.IsAddon() {
				continue
			}
			if fateOf(from, c.Before).Kept == "" {
				p.recreated[held{from.Name, c.Before.ID}] = recreation{why: "the Application " + from.Name + " is deleted"}
			}
		}
	}
	// The base has each app after its parent, whose deletion may take the app's Application with it.
	for _, base := range p.Base.Apps {
		a := p.byBase[base]
		if a == nil || a.NotCompared != "" {
			continue
		}
		if base.IsAddon() {
			p.findRecreationsByHelm(a)
		}
		if base.IsAddon() || a.Now == nil {
			continue
		}
		p.findRecreationsBySync(a)
		if why := p.whyApplicationIsRecreated(a); why != "" {
			for _, member := range a.Before {
				if withApplication(a.Base, member.Object).Kept == "" {
					p.recreated[held{a.Name, member.ID}] = recreation{why: why}
				}
			}
		}
	}
}

// whyApplicationIsRecreated returns "" for an Application that lives on. It belongs to the set that made it, and no
// other owner can adopt it before that set has deleted it.
func (p *planner) whyApplicationIsRecreated(a *review.App) string {
	if isDirectory(a.Base) || isDirectory(a.Now) {
		return ""
	}
	former := &review.App{Base: a.Base, Parent: p.formerParent(a)}
	if former.Parent != nil {
		if source := find(former.Parent.Before, sourceOf(a.Base)); source != nil {
			if above, found := p.recreated[held{former.Parent.Name, source.ID}]; found && !above.isRoutine {
				return above.why
			}
		}
	}
	from, to := a.Base.ApplicationSet().Ref().Name, a.Now.ApplicationSet().Ref().Name
	switch {
	case from == to || fateOfApplication(former).Kept != "":
		return ""
	case from != "":
		return "the Application leaves the ApplicationSet " + from + ", which deletes it"
	case former.Parent != nil:
		return "the Application is pruned before the ApplicationSet " + to + " makes its own"
	}
	return ""
}

// formerParent returns the other app that deployed an app at the base, or nil.
func (p *planner) formerParent(a *review.App) *review.App {
	deployer := a.Base.Node.Deployer()
	for _, other := range p.Apps {
		if other != a && deployer != nil && other.Base != nil && other.Base.Node == deployer {
			return other
		}
	}
	return nil
}

// findRecreationsBySync finds the hooks and the forced objects of an app that this change has Argo CD sync.
func (p *planner) findRecreationsBySync(a *review.App) {
	if len(a.Changes) == 0 || a.Now.Cluster != a.Base.Cluster {
		return
	}
	policy, earlier := policyOf(a.Now), map[manifest.ID]*kinds.Member{}
	for _, old := range a.Before {
		earlier[old.ID] = old
	}
	for _, member := range a.After {
		old := earlier[member.ID]
		if old == nil || !policy.Recreates(member.Object) || apply.OnlyOnDeletion(member.Object) {
			continue
		}
		isSame, at := reflect.DeepEqual(old.Data, member.Data), held{a.Name, member.ID}
		switch {
		case apply.IsHook(member.Object):
			p.recreated[at] = recreation{"every sync deletes the hook " + member.ID.String(), apply.IsHook(old.Object)}
		case policy.Way(member.Object) == apply.Replace:
			if !isSame || policy.Option(member.Object, "ApplyOutOfSyncOnly") != "true" {
				p.recreated[at] = recreation{"it has Force=true and Replace=true", isSame}
			}
		case !isSame && isRefused(old.Object, member.Object):
			p.recreated[at] = recreation{why: "it has Force=true, and the cluster refuses the change"}
		}
	}
}

func isRefused(before, after manifest.Object) bool {
	return slices.ContainsFunc(owners.Update(before, after, kinds.Server{}), func(f finding.Finding) bool {
		return f.Code == finding.ImmutableField
	})
}

// addRecreations gives each object that is deleted and made again the effects of its deletion.
func (p *planner) addRecreations(cl *cluster, before *kinds.Set, after []kinds.App) {
	gone := map[manifest.ID]recreation{}
	for _, member := range before.All() {
		if r, found := p.recreated[held{member.App, member.ID}]; found && cl.removed[member.ID] == nil {
			gone[member.ID] = r
		}
	}
	if len(gone) == 0 {
		return
	}
	isGone := func(id manifest.ID) bool { _, found := gone[id]; return found }
	between := slices.Clone(after)
	for i, part := range between {
		between[i].Objects = slices.DeleteFunc(slices.Clone(part.Objects), func(object manifest.Object) bool {
			return isGone(cl.Scopes.ID(object, part.Namespace))
		})
	}
	// What only needs a Secret to exist has it again soon.
	effects := slices.DeleteFunc(owners.Effects(before, kinds.NewSet(cl.Scopes, between...)), func(e kinds.Effect) bool {
		return e.Action == kinds.ChangeAccess && e.Object.Kind == "Secret"
	})
	for _, effect := range p.deletions(before, effects, isGone) {
		r := gone[effect.Member.ID]
		if r.isRoutine && (effect.Uncertain || !effect.Action.Deletes()) {
			continue
		}
		effect.Note = notes(effect.Note, "made again afterwards: "+r.why)
		shown := p.show(effect)
		shown.Destroys, shown.Recreates = true, true
		p.byName[effect.Member.App].Effects = append(p.byName[effect.Member.App].Effects, shown)
	}
}
