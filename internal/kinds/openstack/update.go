package openstack

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// update returns the reasons why the provider's webhook would refuse a change. It leaves out any refusal that hangs
// on the state of the cluster.
func update(before, after manifest.Object, server kinds.Server) []finding.Finding {
	return refusals(after.Ref().Kind, before, after, server)
}

// refusals applies the rules of one kind. Those of a cluster apply to its template too, as to what is made from that.
func refusals(kind string, before, after manifest.Object, server kinds.Server) []finding.Finding {
	c := change{old: specOf(before), spec: specOf(after), hint: "undo the change, or make it in a new cluster"}
	if !c.old.isKnown() || !c.isKnown() {
		return nil
	}
	v := views{c.old.webhookView(), c.webhookView()}
	switch kind {
	case clusterKind:
		if v.new.get("bastion") == nil && c.old.enables("bastion") {
			c.refuse(finding.ImmutableField, c.at("bastion"), finding.Always,
				"cannot be removed while it is enabled", "set enabled: false and sync, then remove it")
		}
		c.endpoint()
	case machineTemplateKind:
		c.hint = "give the changed template a new name, and point its users at that name"
	case machineKind:
		c.hint = "undo the change, or make it in a new machine"
	case clusterTemplateKind:
		c.hint = "give the changed template a new name, and point its ClusterClass at that name"
		// A new name is no way out if the clusters that were made from the template refuse the change too.
		if refusals(clusterKind, before, after, server) != nil {
			c.hint = "running clusters cannot take this change under any name; " +
				"undo it, or put it in a new template and a new ClusterClass for new clusters"
		}
	}
	if c.old.version() != c.version() {
		c.compareAcrossVersions(v)
		return *c.faults
	}
	if kind == clusterKind {
		v.allowClusterChanges()
	}
	if kind == machineKind {
		v.allow("identityRef cloudName providerID instanceID")
	}
	// These may change from release 0.15 of the provider, whose webhook checks v1beta1 too.
	if kind != clusterTemplateKind && (c.version() == v1beta2 || slices.Contains(server.Versions, v1beta2)) {
		v.allow("primarySubnet ports[].allowedAddressPairs")
	}
	c.compare(c.root.Path, v.old.root.Value, v.new.root.Value)
	return *c.faults
}

// change is an update of a spec.
type change struct {
	spec
	old  spec
	hint string
}

// endpoint refuses a new controlPlaneEndpoint other than the one that the provider has filled in.
func (c change) endpoint() {
	const message = "cannot change from the API server's address, which the provider has filled in"
	filled, port := c.old.endpointHost(), c.at("controlPlaneEndpoint.port")
	oldPort, _ := tree.Int(c.old.get("apiServerPort"))
	switch number, isGiven := tree.Int(port.Value); {
	case c.old.has(hostField) || !c.has(hostField) || !isAddress(filled) || isManagedElsewhere(c.old.object):
	case c.text(hostField) != filled:
		c.refuse(finding.ImmutableField, c.at(hostField), finding.Always, message,
			"leave it out; to use a DNS name, add that to the API server's certSANs")
	case isGiven && number != cmp.Or(oldPort, 6443):
		c.refuse(finding.ImmutableField, port, finding.Always, message, "give the API server's port")
	}
}

// compare refuses each field that differs between two of the webhook's views.
func (c change) compare(path manifest.Path, old, value any) {
	for _, d := range manifest.Differences(path, old, value) {
		// The view drops a blank map. If the author wrote one, the fields within it say more than the map does.
		from, to := orEmpty(d.From, c.old.object, d.Path), orEmpty(d.To, c.object, d.Path)
		if from != nil && to != nil && !reflect.DeepEqual(from, to) && (d.From == nil || d.To == nil) {
			c.compare(d.Path, from, to)
		} else {
			*c.faults = append(*c.faults, kinds.Immutable(c.old.object, c.object, d.Path, c.hint))
		}
	}
}

// orEmpty returns the map that a view has at a path, or an empty one if the view dropped what the author wrote there.
func orEmpty(viewed any, written manifest.Object, path manifest.Path) map[string]any {
	if viewed == nil && tree.Map(tree.At(written.Data, path)) != nil {
		return map[string]any{}
	}
	return tree.Map(viewed)
}

// compareAcrossVersions refuses only a value that both sides give. What an absent one converts to depends on
// the release that the cluster runs.
func (c change) compareAcrossVersions(v views) {
	for _, f := range c.fields {
		oldName, wasInverse := strings.CutPrefix(f.name(c.old.version()), "!")
		name, isInverse := strings.CutPrefix(f.name(c.version()), "!")
		if f.mutability != immutable || oldName == "" || name == "" {
			continue
		}
		old, value := v.old.root.Get(oldName), v.new.root.Get(name)
		differs := !tree.Blank(old) && !tree.Blank(value) && !reflect.DeepEqual(old, value)
		wasOn, wasSwitch := old.(bool)
		if isOn, isSwitch := value.(bool); wasSwitch && isSwitch {
			differs = (wasOn != wasInverse) != (isOn != isInverse)
		}
		if !differs {
			continue
		}
		message := fmt.Sprintf("cannot change once the object exists, and differs from %s in %s",
			c.old.root.At(oldName).Path, c.old.version())
		if wasInverse != isInverse {
			message += ", which has the opposite meaning"
		}
		c.refuse(finding.ImmutableField, c.root.At(name), finding.Always, message, c.hint)
	}
}
