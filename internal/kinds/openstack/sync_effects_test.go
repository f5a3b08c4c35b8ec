package openstack_test

import (
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/openstack"
	"github.com/argocdcmp/argocd-cmp/test/kindstest"
)

func TestEffectsOfSyncPlugins(t *testing.T) {
	flavor := func(name, spec string) *kinds.Set {
		return kindstest.Set(t, "apiVersion: neutron.understack.rackspace.net/v1alpha1, kind: NeutronRouterFlavor, "+
			"metadata: {name: "+name+"}, spec: {"+spec+"}")
	}
	const updates = "change-openstack: updates router flavor svi in OpenStack "
	svi := flavor("a", "name: svi, service_profiles: [{driver: d}]")
	for name, test := range map[string]struct {
		before, after *kinds.Set
		want          string
	}{
		"a new flavor": {nil, svi, "change-openstack: creates router flavor svi in OpenStack"},
		"a removed flavor": {svi, nil,
			"change-openstack: removes router flavor svi (the sync operator may then delete what it made in OpenStack)"},
		"an object that is only renamed": {svi, flavor("b", "name: svi, service_profiles: [{driver: d}]"), ""},
		"a description": {svi, flavor("a", "name: svi, description: x, service_profiles: [{driver: d}]"),
			updates + "[description <nil> x]"},
		"another name in OpenStack": {svi, flavor("a", "name: vrf, service_profiles: [{driver: d}]"),
			"change-openstack: creates router flavor vrf in OpenStack [name svi vrf] " +
				"(nothing is renamed: the old router flavor svi stays, unless the sync operator is set to prune)"},
		"a profile that is switched off": {svi, flavor("a", "name: svi, service_profiles: [{driver: d, is_enabled: false}]"),
			updates + "[service_profiles[driver=d].is_enabled <nil> false] " +
				"(Neutron does not update a service profile that is bound to a flavor, so the profile stays as it is)"},
		"another driver": {flavor("a", "name: svi, driver: d"), flavor("a", "name: svi, driver: e"), updates +
			"[driver d e] (the flavor gets other service profiles; Neutron keeps an old one bound while it is in use)"},
	} {
		if got := kindstest.Describe(openstack.Owner().Effects(test.before, test.after)); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
