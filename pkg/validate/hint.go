package validate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/owners"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/sys/suggest"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// addHints says what to write in place of each unknown field. remedy is for those with no near match.
func (s *subject) addHints(
	faults []finding.Finding, outline func() catalog.Outline, remedy func() string,
) []finding.Finding {
	for i := range faults {
		f := &faults[i]
		switch {
		case f.Code == finding.WrongType:
			hint, _ := owners.Renamed(s.Object, *f)
			f.Hint = cmp.Or(hint, f.Hint)
		case f.Code == finding.UnknownField && f.Hint == "":
			var meant manifest.Path
			if f.Hint, meant = s.hint(*f, outline()); meant != nil {
				s.meant[f.Path.String()] = append(s.meant[f.Path.String()], meant)
			}
			if f.Hint == "" && f.Path[0].Key != "metadata" {
				f.Hint = remedy()
			}
		}
	}
	return faults
}

// hint tries the explanations from the surest to the least sure.
func (s *subject) hint(f finding.Finding, root catalog.Outline) (hint string, meant manifest.Path) {
	parent, key := f.Path[:len(f.Path)-1], f.Path[len(f.Path)-1].Key
	levels := outlinesTo(root, parent)
	nearest := suggest.Nearest(key, sortedKeys(levels[len(parent)].Properties))
	if !strings.EqualFold(nearest, key) {
		if hint, meant = owners.Renamed(s.Object, f); hint != "" {
			return hint, meant
		}
		reach := 4
		if nearest != "" {
			reach = 1
		}
		if homes := homesOf(f.Path, s.Data, levels, reach); len(homes) > 0 && len(homes) <= 3 {
			names := make([]string, len(homes))
			for i, home := range homes {
				names[i] = "under " + tree.Pattern(home[:len(home)-1])
				if len(home) == 1 {
					names[i] = "at the top level"
				}
			}
			return "it belongs " + strings.Join(names, " or "), homes[0]
		}
	}
	if nearest != "" {
		return "did you mean " + nearest + "?", parent.Key(nearest)
	}
	return "", nil
}

// outlinesTo returns the flat outline of each prefix of path, the empty one first.
func outlinesTo(root catalog.Outline, path manifest.Path) []catalog.Outline {
	levels := []catalog.Outline{catalog.Flat(root)}
	for i, step := range path {
		next, named := levels[i].Properties[step.Key]
		if step.IsIndex {
			next = *cmp.Or(catalog.ItemsOf(levels[i]), &catalog.Outline{})
		} else if !named {
			next = *cmp.Or(catalog.ValuesOf(levels[i]), &catalog.Outline{})
		}
		levels = append(levels, catalog.Flat(next))
	}
	return levels
}

// homesOf returns the nearest other places that have a field of the same name and type, and where the object
// does not set it yet. Each level up or down counts as one step, up to reach.
func homesOf(path manifest.Path, data map[string]any, levels []catalog.Outline, reach int) []manifest.Path {
	value, _ := path.Get(data)
	key := path[len(path)-1].Key
	var homes []manifest.Path
	var search func(o catalog.Outline, at manifest.Path, down int)
	search = func(o catalog.Outline, at manifest.Path, down int) {
		if items := catalog.ItemsOf(o); items != nil {
			search(catalog.Flat(*items), at.Index(0), down)
			return
		}
		for _, name := range sortedKeys(o.Properties) {
			home := at.Key(name)
			if home[0].Key == "status" && path[0].Key != "status" {
				continue
			}
			if down > 0 {
				search(catalog.Flat(o.Properties[name]), home, down-1)
				continue
			}
			if _, set := home.Get(data); set || !strings.EqualFold(name, key) {
				continue
			}
			known := func(other manifest.Path) bool { return tree.Pattern(other) == tree.Pattern(home) }
			elsewhere := tree.Pattern(at) != tree.Pattern(path[:len(path)-1])
			if elsewhere && fits(catalog.Flat(o.Properties[name]), value) && !slices.ContainsFunc(homes, known) {
				homes = append(homes, home)
			}
		}
	}
	for steps := 1; steps <= reach && len(homes) == 0; steps++ {
		for depth, up := len(levels)-1, 0; depth >= 0 && up <= steps; depth-- {
			// A list is no level of its own.
			if !path[depth].IsIndex {
				search(levels[depth], path[:depth], steps-up)
				up++
			}
		}
	}
	return homes
}

func fits(o catalog.Outline, value any) bool {
	found := catalog.TypeOf(value)
	scalar := func(name string) bool { return name != "object" && name != "array" }
	return o.Type == "" || value == nil || o.Type == found || scalar(o.Type) && scalar(found)
}

func (k *kind) apiRemedy() string {
	if k.API == nil || k.API.Type != nil {
		return ""
	}
	if k.Rendered {
		// No other schema comes before a CRD that Argo CD installs.
		return "if the field is new, upgrade that CRD"
	}
	return "if the cluster's CRD is newer, name it in the schemas setting"
}

func (k *kind) specRemedy() string {
	if k.Spec.File != "" {
		return "if the field is new, add it to the schema"
	}
	return "if the field is new, put a newer schema at schema/openstack-sync/" + k.Spec.FileName
}
