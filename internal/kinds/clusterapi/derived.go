package clusterapi

import (
	"fmt"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// InTemplate returns where a template has a field of the objects that are made from it.
func InTemplate(path manifest.Path) manifest.Path {
	return slices.Concat(manifest.Keys("spec", "template"), path)
}

func isTemplate(member *kinds.Member) bool {
	return member != nil && strings.HasSuffix(member.ID.Kind, "Template")
}

// Derived returns the provider's object as the management cluster has it, or nil. For a topology that is what Cluster
// API makes from the class's patched template, and then updates in place whatever the template is called. That object
// has the Cluster's name, so two revisions of it have one ID. No set holds it.
func (c *Cluster) Derived() *kinds.Member {
	if !isTemplate(c.Infrastructure) {
		return c.Infrastructure
	}
	ref := c.Infrastructure.Ref()
	id := c.Beside(ref.Group(), strings.TrimSuffix(ref.Kind, "Template"), c.ID.Name)
	data := map[string]any{"apiVersion": ref.APIVersion, "kind": id.Kind, "spec": content(c.Infrastructure).Value}
	return &kinds.Member{Object: manifest.Object{Data: data, Origin: c.Origin}, ID: id}
}

// OfDerived turns the faults of a patched template into faults of the Cluster, since the template serves many. It
// leaves out those at the same paths as the known ones, which the template has without its patches.
//
// A fault keeps its Refusal. Argo CD's sync succeeds, but Cluster API does nothing more for a topology once a webhook
// refuses one of its objects.
func OfDerived(template *kinds.Member, faults, known []finding.Finding) []finding.Finding {
	kind, article := strings.TrimSuffix(template.ID.Kind, "Template"), "a"
	if strings.IndexAny(kind, "AEIOU") == 0 {
		article = "an"
	}
	var found []finding.Finding
	for _, fault := range faults {
		// What an encrypted value holds is not known, and its stand-in changes whenever its file is encrypted again.
		if hasPath(known, fault.Path) || sops.IsStandIn(tree.At(template.Data, fault.Path)) {
			continue
		}
		fault.Message = fmt.Sprintf("makes %s %s from %s in which %s %s",
			article, kind, template.ID, fault.Path[len(InTemplate(nil)):], fault.Message)
		fault.Path = manifest.Keys("spec", "topology")
		found = append(found, fault)
	}
	return found
}

// OfDerivedUpdate is [OfDerived] for the faults of a change from an old patched template.
func (c *Cluster) OfDerivedUpdate(old, template *kinds.Member, faults []finding.Finding) []finding.Finding {
	for i, fault := range faults {
		faults[i].Message += "; Cluster API updates that object in place, and stops at the refusal"
		// The encrypted value may have been the same.
		if sops.IsStandIn(tree.At(old.Data, fault.Path)) {
			faults[i].Refusal = finding.Never
		}
	}
	// At the whole topology, any encrypted variable in it would excuse the change.
	return movedTo(authored(c.Object, tree.Path("spec.topology.classRef.name")), OfDerived(template, faults, nil))
}

func movedTo(path manifest.Path, faults []finding.Finding) []finding.Finding {
	for i := range faults {
		faults[i].Path = path
	}
	return faults
}

func hasPath(faults []finding.Finding, path manifest.Path) bool {
	return slices.ContainsFunc(faults, func(fault finding.Finding) bool { return slices.Equal(fault.Path, path) })
}

// controlPlaneFaults applies the rules for a KubeadmControlPlane to the one that a topology makes. old may be nil.
func (c *Cluster) controlPlaneFaults(old *Cluster) []finding.Finding {
	config := c.kubeadm()
	if config == nil {
		return nil
	}
	template, own := config.member, c.topology.At("controlPlane")
	empty := verdict{object: template.Object}
	size, content, change := empty, empty, empty
	if own.Has("replicas") {
		size.controlPlaneSize(config.plane, own.Get("replicas"))
	}
	faults := movedTo(own.At("replicas").Path, OfDerived(template, size.faults, nil))
	content.controlPlaneRollout(config.plane)
	content.controlPlaneMachines(config.plane)
	if content.faults != nil {
		known := create(c.set.Get(template.ID).Object, kinds.Server{})
		faults = append(faults, OfDerived(template, content.faults, known)...)
	}
	if earlier := old.kubeadm(); earlier != nil {
		change.kubeadmUpdate(earlier.member.Object, earlier.config(), config.config())
		change.coreDNSUpdate(earlier.config(), config.config(),
			own, c.class.spec.At("controlPlane"), tree.Node{Value: template.Data}.At("spec.template"))
		faults = append(faults, c.OfDerivedUpdate(earlier.member, template, change.faults)...)
	}
	return faults
}

// kubeadm returns the config of a topology's control plane, or nil. c may be nil.
func (c *Cluster) kubeadm() *kubeadmConfig {
	if c == nil || len(groupsIn(c.set, c.Member)) == 0 {
		return nil
	}
	return groupsIn(c.set, c.Member)[0].kubeadm
}
