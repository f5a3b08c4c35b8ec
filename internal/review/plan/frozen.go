package plan

import (
	"reflect"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/review"
)

// holdFrozenApps takes back the changes of an app whose set may not update Applications. If files that the old
// Application reads have changed too, what it would render is not known, and the changes stand in for that.
func (p *planner) holdFrozenApps(apps []*review.App) {
	for _, a := range apps {
		if a.Base == nil || a.Now == nil || reflect.DeepEqual(a.Base.Application().Data, a.Now.Application().Data) {
			continue
		}
		set := a.Now.ApplicationSet()
		policy := set.Text("spec", "syncPolicy", "applicationsSync")
		if policy != "create-only" && policy != "create-delete" || set.Ref().Name != a.Base.ApplicationSet().Ref().Name {
			continue
		}
		a.Cautions = append(a.Cautions,
			"the ApplicationSet has applicationsSync: "+policy+", so the Application that exists is not updated")
		hasMoves := slices.ContainsFunc(p.Apps, func(other *review.App) bool {
			return slices.ContainsFunc(other.Changes, func(c *review.Change) bool { return (c.From == a) != (other == a) })
		})
		if hasMoves || !p.Base.ReadsAlike(p.Now, a.Base.Reads) {
			continue
		}
		isOwn := func(part kinds.App) bool { return part.Name == a.Name }
		for _, cl := range p.Clusters {
			cl.Changes = slices.DeleteFunc(cl.Changes, func(c *review.Change) bool { return c.From == a })
			if cl.After = slices.DeleteFunc(cl.After, isOwn); slices.ContainsFunc(cl.Before, isOwn) {
				cl.After = append(cl.After, a.Part(a.Base, a.Before...))
			}
		}
		a.Changes, p.frozen[a] = nil, true
	}
}
