package clusterapi

import (
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func (v *verdict) deployment(deployment *clusterv1.MachineDeployment) {
	spec, machine := &deployment.Spec, &deployment.Spec.Template.Spec
	specPath, machinePath := manifest.Keys("spec"), manifest.Keys("spec", "template", "spec")
	v.labelName(deployment.Name)
	v.require(specPath.Key("clusterName"), spec.ClusterName)
	if machine.ClusterName != spec.ClusterName {
		v.refuse(finding.WebhookReference, machinePath.Key("clusterName"), "must be the same as spec.clusterName", "")
	}
	v.deploymentReference(machinePath.Key("infrastructureRef"), machine.InfrastructureRef)
	if !machine.Bootstrap.ConfigRef.IsDefined() && machine.Bootstrap.DataSecretName == nil {
		v.refuse(finding.WebhookReference, machinePath.Key("bootstrap"), "must have configRef or dataSecretName", "")
	}
	if machine.Version != "" {
		v.version(machinePath.Key("version"), machine.Version)
	}
	v.deploymentSelector(deployment)
	v.deploymentAnnotations(deployment)
	v.metadata(at(specPath, "template.metadata"), spec.Template.ObjectMeta)
	v.machineNaming(specPath, spec.MachineNaming.Template, "machineSet.name")
	v.countOrPercentage(finding.WebhookRollout, at(specPath, "remediation.maxInFlight"), spec.Remediation.MaxInFlight)

	rolling := spec.Rollout.Strategy.RollingUpdate
	if spec.Rollout.Strategy.Type != clusterv1.OnDeleteMachineDeploymentStrategyType {
		rolling.MaxUnavailable = intstr.ValueOrDefault(rolling.MaxUnavailable, intstr.FromInt32(0))
	}
	v.rollingUpdate(specPath, rolling.MaxSurge, rolling.MaxUnavailable)

	v.taints(machinePath, machine.Taints)
	for i, taint := range machine.Taints {
		if taint.Key == "node-role.kubernetes.io/control-plane" {
			v.refuse(finding.WebhookTaint, machinePath.Key("taints").Index(i).Key("key"), "is not for workers", "")
		}
	}
}

// deploymentReference only warns of an incomplete reference at v1beta1. The cluster takes it, and makes no machine.
func (v *verdict) deploymentReference(path manifest.Path, ref clusterv1.ContractVersionedObjectReference) {
	first := len(v.faults)
	v.reference(path, ref)
	if v.object.Ref().Version() == v1beta1 && tree.At(v.object.Data, path) != nil {
		for i := first; i < len(v.faults); i++ {
			v.faults[i].Refusal = finding.Never
		}
	}
}

// deploymentSelector compares the selector with the machines' labels. The webhook first adds the cluster's name
// to both.
func (v *verdict) deploymentSelector(deployment *clusterv1.MachineDeployment) {
	spec := &deployment.Spec
	cluster := labels.Set{clusterv1.ClusterNameLabel: spec.ClusterName}
	wanted := spec.Selector
	wanted.MatchLabels = labels.Merge(wanted.MatchLabels, cluster)
	selector := v.selector(&wanted)
	if selector != nil && !selector.Matches(labels.Merge(spec.Template.Labels, cluster)) {
		v.refuse(finding.WebhookSelector, tree.Path("spec.template.metadata.labels"), "must match spec.selector", "")
	}
}

func (v *verdict) selector(wanted *metav1.LabelSelector) labels.Selector {
	selector, err := metav1.LabelSelectorAsSelector(wanted)
	if err != nil {
		v.refuse(finding.WebhookSelector, tree.Path("spec.selector"), "must be a valid label selector", "")
		return nil
	}
	return selector
}

func (v *verdict) deploymentAnnotations(deployment *clusterv1.MachineDeployment) {
	path := manifest.Keys("metadata", "annotations")
	low, hasLow := deployment.Annotations[clusterv1.AutoscalerMinSizeAnnotation]
	high, hasHigh := deployment.Annotations[clusterv1.AutoscalerMaxSizeAnnotation]
	// The webhook reads the range only when it has to choose the count.
	if deployment.Spec.Replicas == nil && hasLow && hasHigh {
		if _, err := strconv.ParseInt(low, 10, 32); err != nil {
			v.refuse(finding.WebhookReplicas, path.Key(clusterv1.AutoscalerMinSizeAnnotation), "must be a whole number", "")
		}
		if _, err := strconv.ParseInt(high, 10, 32); err != nil {
			v.refuse(finding.WebhookReplicas, path.Key(clusterv1.AutoscalerMaxSizeAnnotation), "must be a whole number", "")
		}
	}
	checks := []string{
		"All", "ControlPlaneIsStable", "ControlPlaneVersionSkew", "KubeadmVersionSkew", "KubernetesVersionSkew",
	}
	skipped := deployment.Annotations[clusterv1.MachineSetSkipPreflightChecksAnnotation]
	unknown := func(name string) bool { return !slices.Contains(checks, strings.TrimSpace(name)) }
	if skipped != "" && slices.ContainsFunc(strings.Split(skipped, ","), unknown) {
		message := "must list only " + strings.Join(checks, ", ")
		v.refuse(finding.WebhookMetadata, path.Key(clusterv1.MachineSetSkipPreflightChecksAnnotation), message, "")
	}
}

func (v *verdict) healthCheck(spec *clusterv1.MachineHealthCheckSpec) {
	path := manifest.Keys("spec")
	v.require(path.Key("clusterName"), spec.ClusterName)
	if selector := v.selector(&spec.Selector); selector != nil && selector.Empty() {
		v.refuse(finding.WebhookSelector, path.Key("selector"), "must select by at least one label", "")
	}
	if name, given := spec.Selector.MatchLabels[clusterv1.ClusterNameLabel]; given && name != spec.ClusterName {
		label := at(path, "selector.matchLabels").Key(clusterv1.ClusterNameLabel)
		v.refuse(finding.WebhookSelector, label, "must be the same as spec.clusterName", "")
	}
	v.healthLimits(path, spec.Checks.NodeStartupTimeoutSeconds, spec.Remediation.TriggerIf.UnhealthyLessThanOrEqualTo)
}
