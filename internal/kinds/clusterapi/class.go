package clusterapi

import (
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// The parts of a cluster, by the names that a class's selectors and built-in variables have for them.
const (
	infrastructurePart = "infrastructureCluster"
	controlPlanePart   = "controlPlane"
	deploymentPart     = "machineDeployment"
	poolPart           = "machinePool"
)

func workerParts() []string { return []string{deploymentPart, poolPart} }

// workers returns the MachineDeployments or the MachinePools of a topology, or their classes in the spec of a class.
func workers(of tree.Node, part string) []tree.Node { return of.Each("workers." + part + "s[]") }

// workerClass returns the class of workers of that name. The node has no value if there is none.
func workerClass(spec tree.Node, part, name string) tree.Node {
	classes := workers(spec, part)
	if i := indexOf(classes, "class", name); i >= 0 {
		return classes[i]
	}
	return tree.Node{}
}

func (v *verdict) class(spec tree.Node) {
	for _, group := range spec.Each(groupBlocks) {
		v.groupBlock(group)
	}
	for _, block := range []tree.Node{spec.At("infrastructure"), spec.At("controlPlane")} {
		v.templateRef(block)
		v.naming(block.At("naming.template"), "")
	}
	if plane := spec.At("controlPlane"); plane.Has("machineInfrastructure.templateRef") {
		v.templateRef(plane.At("machineInfrastructure"))
	} else if plane.Has("healthCheck") {
		v.refuse(finding.WebhookHealthCheck, plane.At("healthCheck"),
			"needs machineInfrastructure, or there is no machine to check", "")
	}
	for _, part := range workerParts() {
		for _, class := range workers(spec, part) {
			v.require(class.At("class"))
			if first := workerClass(spec, part, class.Text("class")).Path; !slices.Equal(first, class.Path) {
				v.refuse(finding.WebhookClusterClass, class.At("class"), "must be unique, but "+first.String()+" has the same", "")
			}
			v.templateRef(class.At("bootstrap"))
			v.templateRef(class.At("infrastructure"))
			v.naming(class.At("naming.template"), part+".topologyName")
		}
	}
	v.kubernetesVersions(spec.Each("kubernetesVersions[]"))
	v.variableDefinitions(spec.Each("variables[]"))
	v.patches(spec)
}

// templateRef checks the reference in a block.
func (v *verdict) templateRef(block tree.Node) {
	ref := block.At("templateRef")
	if !v.require(ref) {
		return
	}
	v.require(ref.At("name"))
	if made, isTemplate := strings.CutSuffix(ref.Text("kind"), "Template"); !isTemplate || made == "" {
		v.refuse(finding.WebhookReference, ref.At("kind"), "must be the kind of a template, which ends in Template", "")
	}
	if version, err := schema.ParseGroupVersion(ref.Text("apiVersion")); err != nil || version.Empty() {
		v.refuse(finding.WebhookReference, ref.At("apiVersion"), "must be an API group and a version", "")
	}
}

// kubernetesVersions checks the versions that a class lets its clusters go through.
func (v *verdict) kubernetesVersions(versions []tree.Node) {
	var previous *semver.Version
	for _, item := range versions {
		version, err := semver.NewVersion(tree.Text(item.Value))
		switch {
		case err != nil:
			v.refuse(finding.WebhookVersion, item, "must be a version, such as v1.33.2", "")
			continue
		case previous == nil:
		case version.LessThan(previous) || version.String() == previous.String():
			v.refuse(finding.WebhookVersion, item, "must be newer than the version before it", "")
		case version.Minor() != previous.Minor() && version.Minor() != previous.Minor()+1:
			v.refuse(finding.WebhookVersion, item, "skips a minor version", "list at least one version of each")
		}
		previous = version
	}
}

func (v *verdict) classUpdate(_ manifest.Object, old, root tree.Node) {
	for _, ref := range changedKinds(old.At("spec"), root.At("spec")) {
		const message = "cannot name another kind of template once the object exists"
		v.refuse(finding.ImmutableField, ref, message, "write a new ClusterClass for new clusters")
	}
}

// changedKinds returns the references for which the spec of a class names another kind than an old one did. A running
// cluster cannot follow such a change, except in how its workers boot.
func changedKinds(old, spec tree.Node) []tree.Node {
	var refs []tree.Node
	compare := func(old, parent tree.Node, block string) {
		ref := parent.At(block + ".templateRef")
		if from, to := target(old.Get(block+".templateRef"), ""), target(ref.Value, ""); from.Group != to.Group ||
			from.Kind != to.Kind {
			refs = append(refs, ref)
		}
	}
	compare(old, spec, "infrastructure")
	compare(old, spec, "controlPlane")
	compare(old, spec, "controlPlane.machineInfrastructure")
	for _, part := range workerParts() {
		for _, class := range workers(spec, part) {
			if earlier := workerClass(old, part, class.Text("class")); earlier.Value != nil {
				compare(earlier, class, "infrastructure")
			}
		}
	}
	return refs
}
