package openstack

import (
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// spec reads the spec of a cluster, a machine or a port by the names of v1beta1, whichever version it is written in.
// It also collects the faults that the rules find in it.
type spec struct {
	object manifest.Object
	root   tree.Node
	// kind is that of a cluster or a machine, for their templates too.
	kind   string
	fields []field
	faults *[]finding.Finding
}

func specOf(object manifest.Object) spec {
	kind, isTemplate := strings.CutSuffix(object.Ref().Kind, "Template")
	s := spec{object: object, root: tree.Node{Value: object.Data}.At("spec"), kind: kind, faults: new([]finding.Finding)}
	if isTemplate {
		s.root = s.root.At("template.spec")
	}
	switch kind {
	case clusterKind:
		s.fields = clusterFields()
	case machineKind:
		s.fields = machineFields()
	}
	return s
}

// within returns the spec of a part, whose faults go to the same list.
func (s spec) within(root tree.Node, fields []field) spec {
	s.root, s.fields = root, fields
	return s
}

func (s spec) version() string { return s.object.Ref().Version() }

// isKnown tells whether we have rules for the object's kind and version.
func (s spec) isKnown() bool { return s.fields != nil && slices.Contains(versions(), s.version()) }

// written returns a field's name in the object's version, and whether it has the opposite meaning there.
func (s spec) written(name string) (own string, inverse bool) {
	var best field
	for _, f := range s.fields {
		if len(f.v1beta1) > len(best.v1beta1) && tree.IsWithin(name, f.v1beta1) && f.name(s.version()) != "" {
			best = f
		}
	}
	return strings.CutPrefix(best.name(s.version())+name[len(best.v1beta1):], "!")
}

func (s spec) at(name string) tree.Node {
	own, _ := s.written(name)
	return s.root.At(own)
}

func (s spec) get(name string) any     { return s.at(name).Value }
func (s spec) text(name string) string { return tree.Text(s.get(name)) }
func (s spec) has(name string) bool    { return !tree.Blank(s.get(name)) }

// isOn reads a switch that is off by default in v1beta1.
func (s spec) isOn(name string) bool {
	_, inverse := s.written(name)
	return s.get(name) == !inverse
}

// enables reads the switch of the bastion or the load balancer.
func (s spec) enables(name string) bool { return IsEnabled(s.version(), s.get(name)) }

// IsEnabled reads the switch in the block of a bastion or a load balancer. Its default changed after v1alpha7.
func IsEnabled(version string, block any) bool {
	if version == v1alpha7 {
		return tree.Get(block, "enabled") == true
	}
	return tree.Map(block) != nil && tree.Get(block, "enabled") != false
}

// items returns the items of a list.
func (s spec) items(name string) []tree.Node { return s.at(name).Items() }

// refuse notes what the provider's webhook refuses.
func (s spec) refuse(code finding.Code, at tree.Node, when finding.Refusal, message, hint string) {
	*s.faults = append(*s.faults, finding.Finding{Code: code, Path: at.Path, Message: message, Hint: hint, Refusal: when})
}

// warn notes what the API server takes, and the provider or OpenStack does not.
func (s spec) warn(code finding.Code, at tree.Node, message, hint string) {
	// What an encrypted value holds is not known.
	if !sops.IsStandIn(at.Value) {
		s.refuse(code, at, finding.Never, message, hint)
	}
}

// never notes a field for which the provider or OpenStack fails.
func (s spec) never(at tree.Node, message, hint string) {
	s.warn(finding.NeverWorks, at, message, hint)
}

// create returns the reasons why the provider's webhook would refuse a new object, and why its controllers would
// never build it. A cluster's template is whole only with the patches of its class, so between checks that.
func create(object manifest.Object, server kinds.Server) []finding.Finding {
	s := specOf(object)
	if s.isKnown() && object.Ref().Kind != clusterTemplateKind {
		s.checkAsNew(server)
	}
	return *s.faults
}

func (s spec) checkAsNew(server kinds.Server) {
	if s.kind == clusterKind {
		s.remotes(server)
		s.cluster()
		return
	}
	if id := s.at("providerID"); id.Value != nil && s.object.Ref().Kind == machineTemplateKind {
		s.refuse(finding.WebhookProviderID, id, finding.Always,
			"names a single server, so a template cannot have it", "remove it; the provider sets it on each machine")
	}
	s.machine()
}
