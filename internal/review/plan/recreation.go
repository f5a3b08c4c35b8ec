package plan

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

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
	// isRace tells that it depends on how the syncs go, and isFinal that no app makes the object again.
	isRace, isFinal bool
}

func (p *planner) findRecreations() {
	for _, a := range p.Apps {
		for _, c := range a.Changes {
			p.findHandover(a, c)
		}
		p.findTakeover(a)
	}
	// The base has each app after its parent, whose deletion may take the app's Application with it.
	for _, base := range p.Base.Apps {
		a := p.byName[base.Name]
		if a == nil || a.Base != base || a.NotCompared != "" {
			continue
		}
		if base.IsAddon() {
			p.findRecreationsByHelm(a)
		}
		if base.IsAddon() || a.Now == nil {
			continue
		}
		p.findRecreationsBySync(a)
		if r := p.recreationOfApplication(a); r.why != "" {
			for _, member := range a.Before {
				if withApplication(a.Base, member.Object).Kept == "" {
					p.recreated[held{a.Name, member.ID}] = r
				}
			}
		}
	}
}

// findHandover is for an object that one app drops while another renders it. Apps sync by themselves, and the one
// that applied the object last deletes it.
func (p *planner) findHandover(a *review.App, c *review.Change) {
	from := c.From
	if from == a && c.After != nil || c.IsDeleted() || isDirectory(from.Base) || from.Base.IsAddon() {
		return
	}
	caution := from.Name + " may prune the objects that move here before this app has synced; give them Prune=false first"
	r := recreation{why: fmt.Sprintf("%s prunes %s unless %s syncs first", from.Name, c.Before.ID, a.Name), isRace: true}
	switch fate := fateOf(from, c.Before); {
	case fate.Kept != "" || from.Now != nil && fate.Note != "":
		return
	case from == a:
		r.why = from.Name + " deletes it if that app has synced it last"
	case from.Now == nil && from.Orphan == nil:
		r = recreation{why: "the Application " + from.Name + " is deleted"}
		caution = "deleting the Application " + from.Name +
			" deletes the objects that move here; take off its resources finalizer first"
	}
	if p.recreated[held{from.Name, c.Before.ID}] = r; from != a && !slices.Contains(a.Cautions, caution) {
		a.Cautions = append(a.Cautions, caution)
	}
}

// findTakeover is for a new Application with the name of another. It overwrites that one, and prunes its objects.
func (p *planner) findTakeover(a *review.App) {
	if a.Base != nil || a.Now.Application().Data == nil || a.Now.Node.Twin == nil {
		return
	}
	if twin := p.byName[a.Now.Node.Twin.Name]; twin != nil && twin.Latest().Cluster == a.Now.Cluster {
		for _, member := range twin.Before {
			if !renders(a, member.ID) && pruning(a.Now, member.Object).Kept == "" {
				why := "the Application " + a.Name + " overwrites " + twin.Name + ", since both have one name"
				p.recreated[held{twin.Name, member.ID}] = recreation{why: why, isRace: true, isFinal: true}
			}
		}
	}
}

// recreationOfApplication is empty for an Application that lives on. It belongs to the set that made it, and no other
// owner can adopt it before that set has deleted it.
func (p *planner) recreationOfApplication(a *review.App) recreation {
	if isDirectory(a.Base) || isDirectory(a.Now) {
		return recreation{}
	}
	former := &review.App{Base: a.Base, Parent: p.byName[a.Base.Parent()], Set: a.Set}
	holder := cmp.Or(former.Parent, a) // A root may have deployed itself.
	source := find(holder.Before, sourceOf(a.Base))
	if source != nil && holder != a {
		if above, found := p.recreated[held{holder.Name, source.ID}]; found && !above.isRoutine {
			return above
		}
	}
	isPruned := func(c *review.Change) bool { return c.Before == source && c.IsDeleted() }
	switch from, to := a.Base.ApplicationSet().Ref().Name, a.Now.ApplicationSet().Ref().Name; {
	case from == to && slices.ContainsFunc(holder.Changes, isPruned):
		return recreation{why: holder.Name + " deletes " + source.ID.String() + ", whose file stays", isFinal: true}
	case from == to || fateOfApplication(former).Kept != "":
	case from != "":
		return recreation{why: "the Application leaves the ApplicationSet " + from + ", which deletes it"}
	case holder != a:
		return recreation{why: "the Application is pruned before the ApplicationSet " + to + " makes its own"}
	}
	return recreation{}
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
		if old == nil {
			continue
		}
		isSame, at := reflect.DeepEqual(old.Data, member.Data), held{a.Name, member.ID}
		switch {
		case apply.OnlyOnDeletion(member.Object):
			// The live object is no hook yet, and the sync has nothing to apply in its place.
			if pruning(a.Now, old.Object).Kept == "" {
				why := "Argo CD prunes it, since it becomes a hook that no sync applies"
				p.recreated[at] = recreation{why: why, isFinal: true}
			}
		case !policy.Recreates(member.Object):
			if apply.IsHook(member.Object) && apply.DeletedOnFailure(member.Object) && !apply.IsHook(old.Object) {
				p.recreated[at] = recreation{why: "any sync that fails deletes the hook " + member.ID.String(), isRace: true}
			}
		case apply.IsHook(member.Object):
			p.recreated[at] = recreation{
				why: "every sync deletes the hook " + member.ID.String(), isRoutine: apply.IsHook(old.Object),
			}
		case policy.Way(member.Object) == apply.Replace:
			if !isSame || policy.Option(member.Object, "ApplyOutOfSyncOnly") != "true" {
				p.recreated[at] = recreation{why: "it has Force=true and Replace=true", isRoutine: isSame}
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
		for _, rival := range append(slices.Clip(member.Shadows), member) {
			if r, found := p.recreated[held{rival.App, member.ID}]; found && !cl.deletes(member.ID) {
				gone[member.ID] = r
			}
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
		if r.isRoutine && effect.Uncertain || (r.isRoutine || r.isRace) && !effect.Action.Deletes() {
			continue
		}
		if r.isRace && !effect.Uncertain {
			effect.Uncertain, effect.Summary = true, strings.Replace(effect.Summary, "deletes ", "may delete ", 1)
		}
		if !r.isFinal {
			r.why = "made again afterwards: " + r.why
		}
		effect.Note = notes(effect.Note, r.why)
		shown := p.show(effect)
		shown.Destroys, shown.Recreates = true, true
		p.byName[effect.Member.App].Effects = append(p.byName[effect.Member.App].Effects, shown)
	}
}
