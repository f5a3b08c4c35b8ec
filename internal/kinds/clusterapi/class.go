package clusterapi

import (
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

type templateRef = clusterv1.ClusterClassTemplateReference

// workerClass is what a class of MachineDeployments and a class of MachinePools have in common.
type workerClass struct {
	path manifest.Path
	// sort is machineDeployment or machinePool.
	sort, name                string
	bootstrap, infrastructure templateRef
	metadata                  clusterv1.ObjectMeta
	taints                    []clusterv1.MachineTaint
	naming                    string
}

const (
	deploymentSort = "machineDeployment"
	poolSort       = "machinePool"
)

func workerClasses(class *clusterv1.ClusterClassSpec) []workerClass {
	var classes []workerClass
	for i, c := range class.Workers.MachineDeployments {
		classes = append(classes, workerClass{
			path: tree.Path("spec.workers.machineDeployments").Index(i), sort: deploymentSort, name: c.Class,
			bootstrap: c.Bootstrap.TemplateRef, infrastructure: c.Infrastructure.TemplateRef,
			metadata: c.Metadata, taints: c.Taints, naming: c.Naming.Template,
		})
	}
	for i, c := range class.Workers.MachinePools {
		classes = append(classes, workerClass{
			path: tree.Path("spec.workers.machinePools").Index(i), sort: poolSort, name: c.Class,
			bootstrap: c.Bootstrap.TemplateRef, infrastructure: c.Infrastructure.TemplateRef,
			metadata: c.Metadata, taints: c.Taints, naming: c.Naming.Template,
		})
	}
	return classes
}

func findWorkerClass(class *clusterv1.ClusterClassSpec, sort, name string) (workerClass, bool) {
	for _, workers := range workerClasses(class) {
		if workers.sort == sort && workers.name == name {
			return workers, true
		}
	}
	return workerClass{}, false
}

func (v *verdict) class(class *clusterv1.ClusterClassSpec) {
	path := manifest.Keys("spec")
	v.templateRef(path.Key("infrastructure"), class.Infrastructure.TemplateRef)
	v.naming(at(path, "infrastructure.naming.template"), class.Infrastructure.Naming.Template, "")
	v.controlPlaneClass(path.Key("controlPlane"), &class.ControlPlane)
	for _, workers := range workerClasses(class) {
		v.require(workers.path.Key("class"), workers.name)
		if first, _ := findWorkerClass(class, workers.sort, workers.name); !slices.Equal(first.path, workers.path) {
			v.refuse(finding.WebhookClusterClass, workers.path.Key("class"),
				"must be unique, but "+first.path.String()+" has the same", "")
		}
		v.templateRef(workers.path.Key("bootstrap"), workers.bootstrap)
		v.templateRef(workers.path.Key("infrastructure"), workers.infrastructure)
		v.metadata(workers.path.Key("metadata"), workers.metadata)
		v.taints(workers.path, workers.taints)
		v.naming(at(workers.path, "naming.template"), workers.naming, workers.sort+".topologyName")
	}
	for i, workers := range class.Workers.MachineDeployments {
		own := at(path, "workers.machineDeployments").Index(i)
		rolling, remediation := workers.Rollout.Strategy.RollingUpdate, workers.HealthCheck.Remediation
		v.rollingUpdate(own, rolling.MaxSurge, rolling.MaxUnavailable)
		v.healthLimits(own.Key("healthCheck"), workers.HealthCheck.Checks.NodeStartupTimeoutSeconds,
			remediation.TriggerIf.UnhealthyLessThanOrEqualTo)
		v.countOrPercentage(finding.WebhookRollout, at(own, "healthCheck.remediation.maxInFlight"), remediation.MaxInFlight)
	}
	v.kubernetesVersions(path.Key("kubernetesVersions"), class.KubernetesVersions)
	v.variableDefinitions(class.Variables)
	v.patches(class)
}

func (v *verdict) controlPlaneClass(path manifest.Path, plane *clusterv1.ControlPlaneClass) {
	v.templateRef(path, plane.TemplateRef)
	if plane.MachineInfrastructure.TemplateRef.IsDefined() {
		v.templateRef(path.Key("machineInfrastructure"), plane.MachineInfrastructure.TemplateRef)
	} else if plane.HealthCheck.IsDefined() {
		v.refuse(finding.WebhookHealthCheck, path.Key("healthCheck"),
			"needs machineInfrastructure, or there is no machine to check", "")
	}
	v.metadata(path.Key("metadata"), plane.Metadata)
	v.taints(path, plane.Taints)
	v.naming(at(path, "naming.template"), plane.Naming.Template, "")
	v.healthLimits(path.Key("healthCheck"), plane.HealthCheck.Checks.NodeStartupTimeoutSeconds,
		plane.HealthCheck.Remediation.TriggerIf.UnhealthyLessThanOrEqualTo)
}

// templateRef judges the reference in the block at a path.
func (v *verdict) templateRef(path manifest.Path, ref templateRef) {
	path = path.Key("templateRef")
	if !ref.IsDefined() {
		v.require(path, "")
		return
	}
	v.require(path.Key("name"), ref.Name)
	if made, isTemplate := strings.CutSuffix(ref.Kind, "Template"); !isTemplate || made == "" {
		v.refuse(finding.WebhookReference, path.Key("kind"), "must be the kind of a template, which ends in Template", "")
	}
	if version, err := schema.ParseGroupVersion(ref.APIVersion); err != nil || version.Empty() {
		v.refuse(finding.WebhookReference, path.Key("apiVersion"), "must be an API group and a version", "")
	}
}

// kubernetesVersions judges the versions that a class lets its clusters go through.
func (v *verdict) kubernetesVersions(path manifest.Path, versions []string) {
	var previous *semver.Version
	for i, text := range versions {
		version, err := semver.NewVersion(text)
		switch {
		case err != nil:
			v.refuse(finding.WebhookVersion, path.Index(i), "must be a version, such as v1.33.2", "")
			continue
		case previous == nil:
		case version.LessThan(previous) || version.String() == previous.String():
			v.refuse(finding.WebhookVersion, path.Index(i), "must be newer than the version before it", "")
		case version.Minor() != previous.Minor() && version.Minor() != previous.Minor()+1:
			v.refuse(finding.WebhookVersion, path.Index(i), "skips a minor version", "list at least one version of each")
		}
		previous = version
	}
}

func (v *verdict) classUpdate(old, class *clusterv1.ClusterClassSpec) {
	for _, path := range changedKinds(old, class) {
		const message = "cannot name another kind of template once the object exists"
		v.refuse(finding.ImmutableField, path, message, "write a new ClusterClass for new clusters")
	}
}

// changedKinds returns the references for which a class names another kind than an old one did. A running cluster
// cannot follow such a change, except in how its workers boot.
func changedKinds(old, class *clusterv1.ClusterClassSpec) []manifest.Path {
	var paths []manifest.Path
	compare := func(path manifest.Path, from, to templateRef) {
		if from.GroupVersionKind().GroupKind() != to.GroupVersionKind().GroupKind() {
			paths = append(paths, path.Key("templateRef"))
		}
	}
	compare(tree.Path("spec.infrastructure"), old.Infrastructure.TemplateRef, class.Infrastructure.TemplateRef)
	compare(tree.Path("spec.controlPlane"), old.ControlPlane.TemplateRef, class.ControlPlane.TemplateRef)
	compare(tree.Path("spec.controlPlane.machineInfrastructure"),
		old.ControlPlane.MachineInfrastructure.TemplateRef, class.ControlPlane.MachineInfrastructure.TemplateRef)
	for _, workers := range workerClasses(class) {
		if earlier, found := findWorkerClass(old, workers.sort, workers.name); found {
			compare(workers.path.Key("infrastructure"), earlier.infrastructure, workers.infrastructure)
		}
	}
	return paths
}
