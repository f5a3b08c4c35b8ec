package clusterapi

import (
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// verdict collects the faults of one object. Its methods take nodes of the object's [hub].
type verdict struct {
	object manifest.Object
	faults []finding.Finding
}

// refuse notes a fault. A rule may be newer than the cluster's Cluster API, so none is sure to hold always.
func (v *verdict) refuse(code finding.Code, at tree.Node, message, hint string) {
	v.refuseWritten(code, authored(v.object, at.Path), message, hint)
}

// refuseWritten takes a path in the author's version.
func (v *verdict) refuseWritten(code finding.Code, path manifest.Path, message, hint string) {
	fault := finding.Finding{Code: code, Path: path, Message: message, Hint: hint, Refusal: finding.AsNew}
	v.faults = append(v.faults, fault)
}

// require refuses an absent or empty field, and tells whether it is there.
func (v *verdict) require(field tree.Node) bool {
	isGiven := field.Value != nil && field.Value != ""
	if !isGiven {
		v.refuse(finding.MissingField, field, "required field is missing", "")
	}
	return isGiven
}

// immutable refuses the change of a field since before.
func (v *verdict) immutable(before manifest.Object, path manifest.Path, hint string) {
	own := authored(v.object, path)
	fault := kinds.Immutable(before, v.object, own, hint)
	if !slices.Equal(own, authored(before, path)) {
		fault.Message = "cannot change once the object exists"
	}
	v.faults = append(v.faults, fault)
}

// create returns the reasons why Cluster API would refuse a new object.
func create(object manifest.Object, _ kinds.Server) []finding.Finding {
	v, root := &verdict{object: object}, hub(object)
	switch kind, spec := object.Ref().Kind, root.At("spec"); {
	case root.Value == nil:
		// It has a wrong type, which is reported elsewhere.
	case kind == clusterKind:
		v.cluster(root)
	case kind == classKind:
		v.class(spec)
	case kind == deploymentKind:
		v.deployment(root)
	case kind == poolKind:
		v.pool(root)
	case kind == healthCheckKind:
		v.healthCheck(spec)
	case kind == controlPlaneKind:
		v.controlPlane(spec)
	case kind == controlPlaneTemplateKind:
		v.controlPlaneTemplate(spec.At("template"))
	case kind == configKind:
		v.kubeadm(spec)
	case kind == configTemplateKind:
		v.kubeadm(spec.At("template.spec"))
		v.metadata(spec.At("template.metadata"))
	}
	v.bootstrapTokens()
	v.crdLimits()
	return v.faults
}

const inNewCluster = "undo the change, or make it in a new cluster"

// update returns the reasons why Cluster API would refuse a change. Those that depend on a ClusterClass are in between.
func update(before, after manifest.Object, _ kinds.Server) []finding.Finding {
	v := &verdict{object: after}
	compare := func(rules func(before manifest.Object, old, root tree.Node)) {
		if old, root := hub(before), hub(after); old.Value != nil && root.Value != nil {
			rules(before, old, root)
		}
	}
	switch after.Ref().Kind {
	case clusterKind:
		compare(v.clusterUpdate)
	case classKind:
		compare(v.classUpdate)
	case controlPlaneKind:
		compare(v.controlPlaneUpdate)
	case controlPlaneTemplateKind:
		compare(v.controlPlaneTemplateUpdate)
	case deploymentKind, poolKind, healthCheckKind:
		if before.Text("spec", "clusterName") != after.Text("spec", "clusterName") {
			v.immutable(before, manifest.Keys("spec", "clusterName"), "give the other cluster an object of its own")
		}
	}
	return v.faults
}
