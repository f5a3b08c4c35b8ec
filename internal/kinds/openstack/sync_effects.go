package openstack

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// syncedResource is a thing in OpenStack. The sync operator finds it by its name in its cloud, so an object that is
// only renamed in Kubernetes stands for the same one.
type syncedResource struct{ kind, cloud, name string }

// syncedResourceOf returns false for an object that is no sync plugin's.
func syncedResourceOf(member *kinds.Member) (syncedResource, bool) {
	if member == nil || !IsSyncPlugin(member.ID.Group) {
		return syncedResource{}, false
	}
	return syncedResource{
		kind:  member.ID.Kind,
		cloud: member.Text("spec", "cloudCredentialsRef", "cloudName"),
		name:  cmp.Or(member.Text("spec", "name"), member.ID.Name),
	}, true
}

func (r syncedResource) String() string {
	if r.kind == "NeutronRouterFlavor" {
		return "router flavor " + r.name
	}
	return r.kind + " " + r.name
}

func syncedResources(set *kinds.Set) map[syncedResource]*kinds.Member {
	found := map[syncedResource]*kinds.Member{}
	for _, member := range set.All() {
		if resource, ok := syncedResourceOf(member); ok {
			found[resource] = member
		}
	}
	return found
}

// syncEffects tells what the sync operator will do in OpenStack.
func syncEffects(before, after *kinds.Set) []kinds.Effect {
	earlier, current := syncedResources(before), syncedResources(after)
	var effects []kinds.Effect
	for _, member := range after.All() {
		resource, ok := syncedResourceOf(member)
		if !ok {
			continue
		}
		effect := kinds.NewEffect(kinds.ChangeOpenStack, member, "creates "+resource.String()+" in OpenStack")
		old := cmp.Or(before.Get(member.ID), earlier[resource])
		if was, existed := syncedResourceOf(old); existed {
			effect.Reasons = kinds.Reasons(old.Object, member.Object, manifest.Keys("spec"))
			switch {
			case len(effect.Reasons) == 0:
				continue
			case earlier[resource] != nil:
				effect.Summary = "updates " + resource.String() + " in OpenStack"
				effect.Note = flavorNote(member, effect.Reasons)
			case current[was] == nil:
				effect.Note = "nothing is renamed: the old " + was.String() +
					" stays, unless the sync operator is set to prune"
			}
		}
		if member.ID.Kind == "OpenstackPlaceholder" {
			effect.Summary = "tries the credentials of " + resource.String() + " in OpenStack"
		}
		effects = append(effects, effect)
	}
	for _, member := range before.All() {
		if resource, ok := syncedResourceOf(member); ok && current[resource] == nil && after.Get(member.ID) == nil {
			effect := kinds.NewEffect(kinds.ChangeOpenStack, member, "removes "+resource.String())
			effect.Note = "the sync operator may then delete what it made in OpenStack"
			effects = append(effects, effect)
		}
	}
	return effects
}

// flavorNote tells of the two changes to a flavor's service profiles that do not do what they seem to.
func flavorNote(member *kinds.Member, reasons []kinds.Reason) string {
	// changes tells whether a reason lies at or below one of some fields of spec.
	changes := func(patterns ...string) bool {
		return slices.ContainsFunc(reasons, func(reason kinds.Reason) bool {
			field := strings.ReplaceAll(tree.Pattern(reason.Path), "[]", "") + "."
			return slices.ContainsFunc(patterns, func(pattern string) bool {
				return strings.HasPrefix(field, "spec."+pattern+".")
			})
		})
	}
	switch {
	case member.ID.Kind != "NeutronRouterFlavor":
		return ""
	case changes("profile_description", "service_profiles.description", "service_profiles.is_enabled") &&
		!changes("driver", "meta_info", "service_profiles.meta_info"):
		return "Neutron does not update a service profile that is bound to a flavor, so the profile stays as it is"
	case changes("driver", "meta_info", "service_profiles"):
		return "the flavor gets other service profiles; Neutron keeps an old one bound while it is in use"
	}
	return ""
}
