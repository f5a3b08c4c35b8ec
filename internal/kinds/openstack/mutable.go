package openstack

import (
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
)

// views are the webhook's old and new view of a spec. Rules strike out of them what may change.
type views struct{ old, new spec }

// allow takes the names of v1beta1, with spaces between them.
func (v views) allow(names string) {
	for _, view := range []spec{v.old, v.new} {
		for name := range strings.FieldsSeq(names) {
			own, _ := view.written(name)
			for _, field := range view.root.Each(own) {
				tree.Delete(view.root.Value, field.Path)
			}
		}
	}
}

func (v views) allowClusterChanges() {
	v.allow("identityRef bastion controlPlaneAvailabilityZones controlPlaneOmitAvailabilityZone " + allowlistField)
	if v.new.version() == v1alpha7 {
		v.allow("cloudName allowAllInClusterTraffic")
	} else {
		v.allow("managedSubnets[].dnsNameservers " + balancerField + ".monitor")
	}
	if v.old.text(hostField) == "" {
		v.allow("controlPlaneEndpoint")
	}
	// Everything within the managed groups may change, but they cannot be given up.
	if v.new.get("managedSecurityGroups") != nil {
		v.allow("managedSecurityGroups")
	}
	floating := !v.old.isOn(noFloatingField)
	if !floating && !v.old.has(fixedIPField) {
		v.allow(fixedIPField)
	}
	if !floating && v.old.get("apiServerPort") == nil {
		v.allow("apiServerPort")
	}
	// The address must be the one that the load balancer has: none without floating IPs, else the one that
	// the old spec asked for, else one that only the cluster knows.
	had, has := v.old.has(floatingIPField), v.new.has(floatingIPField)
	if v.old.enables(balancerField) && (floating && !had && has || !floating && !has) {
		v.allow(floatingIPField)
	}
	v.allowPinning()
}

// allowPinning lets a filter give way to an ID. The webhook wants the ID that the filter found, which only the
// cluster knows.
func (v views) allowPinning() {
	if v.old.get("network") == nil || v.new.get("network") == nil {
		return
	}
	if v.old.get("network.id") == nil && v.new.get("network.id") != nil {
		v.allow("network")
	}
	pattern, name := "subnets[]", "filter.name"
	if v.new.version() == v1alpha7 {
		pattern, name = "subnet", "name"
	} else if !v.old.has("subnets") && !v.new.has("subnets") {
		v.allow("subnets")
	}
	for _, old := range v.old.root.Each(pattern) {
		// Between two filters, the webhook compares the names and nothing else.
		subnet := v.new.root.At(old.Path.String())
		if !old.Has("id") && (subnet.Has("id") || old.Text(name) == subnet.Text(name)) {
			clear(tree.Map(old.Value))
			clear(tree.Map(subnet.Value))
		}
	}
}
