package clusterapi

import (
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// verdict collects the faults of one object. Its methods take paths in the names of v1beta2.
type verdict struct {
	object manifest.Object
	faults []finding.Finding
}

// refuse notes a fault. A rule may be newer than the cluster's Cluster API, so none is sure to hold always.
func (v *verdict) refuse(code finding.Code, path manifest.Path, message, hint string) {
	fault := finding.Finding{
		Code: code, Path: authored(v.object, path), Message: message, Hint: hint, Refusal: finding.AsNew,
	}
	v.faults = append(v.faults, fault)
}

// require refuses an empty value.
func (v *verdict) require(path manifest.Path, value string) {
	if value == "" {
		v.refuse(finding.MissingField, path, "required field is missing", "")
	}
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

// create returns the reasons why Cluster API would refuse a new object. One that does not decode has a wrong type,
// which is reported elsewhere.
func create(object manifest.Object, _ kinds.Server) []finding.Finding {
	v := &verdict{object: object}
	spec := manifest.Keys("spec")
	if cluster := asCluster(object); cluster != nil {
		v.cluster(cluster)
	} else if class := asClass(object); class != nil {
		v.class(&class.Spec)
	} else if deployment := asDeployment(object); deployment != nil {
		v.deployment(deployment)
	} else if check := asHealthCheck(object); check != nil {
		v.healthCheck(&check.Spec)
	} else if plane := asControlPlane(object); plane != nil {
		v.controlPlane(&plane.Spec)
	} else if plane := asControlPlaneTemplate(object); plane != nil {
		v.controlPlaneTemplate(&plane.Spec.Template)
	} else if config := asConfig(object); config != nil {
		v.kubeadm(spec, &config.Spec)
	} else if config := asConfigTemplate(object); config != nil {
		v.kubeadm(at(spec, "template.spec"), &config.Spec.Template.Spec)
		v.metadata(at(spec, "template.metadata"), config.Spec.Template.ObjectMeta)
	}
	v.bootstrapTokens()
	v.crdLimits()
	return v.faults
}

// update returns the reasons why Cluster API would refuse a change. Those that depend on a ClusterClass are in between.
func update(before, after manifest.Object, _ kinds.Server) []finding.Finding {
	v := &verdict{object: after}
	switch after.Ref().Kind {
	case clusterKind:
		v.clusterUpdate(before)
	case classKind:
		if old, class := asClass(before), asClass(after); old != nil && class != nil {
			v.classUpdate(&old.Spec, &class.Spec)
		}
	case controlPlaneKind:
		v.controlPlaneUpdate(before)
	case controlPlaneTemplateKind:
		v.controlPlaneTemplateUpdate(before)
	case deploymentKind, healthCheckKind:
		if before.Text("spec", "clusterName") != after.Text("spec", "clusterName") {
			v.immutable(before, manifest.Keys("spec", "clusterName"), "give the other cluster an object of its own")
		}
	}
	return v.faults
}
