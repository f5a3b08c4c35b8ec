package clusterapi

import (
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
)

// workerObject checks what a MachineDeployment and a MachinePool have in common.
func (v *verdict) workerObject(root tree.Node) {
	spec, machine := root.At("spec"), root.At("spec.template.spec")
	v.require(spec.At("clusterName"))
	if machine.Text("clusterName") != spec.Text("clusterName") {
		v.refuse(finding.WebhookReference, machine.At("clusterName"), "must be the same as spec.clusterName", "")
	}
	v.workerReference(machine.At("infrastructureRef"))
	if !machine.Has("bootstrap.configRef") && !machine.Has("bootstrap.dataSecretName") {
		v.refuse(finding.WebhookReference, machine.At("bootstrap"), "must have configRef or dataSecretName", "")
	}
	if machine.Has("version") {
		v.version(machine.At("version"))
	}
	v.metadata(spec.At("template.metadata"))
	// The webhook reads the autoscaler's range only when it has to choose the count.
	low := annotation(root, clusterv1.AutoscalerMinSizeAnnotation)
	high := annotation(root, clusterv1.AutoscalerMaxSizeAnnotation)
	if !spec.Has("replicas") && low.Value != nil && high.Value != nil {
		for _, end := range []tree.Node{low, high} {
			if _, err := strconv.ParseInt(tree.Text(end.Value), 10, 32); err != nil {
				v.refuse(finding.WebhookReplicas, end, "must be a whole number", "")
			}
		}
	}
}

// workerReference only warns of an incomplete reference at v1beta1. The cluster takes it, and makes no machine.
func (v *verdict) workerReference(ref tree.Node) {
	first := len(v.faults)
	v.reference(ref)
	if v.object.Ref().Version() == v1beta1 && tree.At(v.object.Data, ref.Path) != nil {
		for i := first; i < len(v.faults); i++ {
			v.faults[i].Refusal = finding.Never
		}
	}
}

const noPoolTaints = "Cluster API refuses a MachinePool with taints"

func (v *verdict) pool(root tree.Node) {
	v.workerObject(root)
	if taints := root.At("spec.template.spec.taints"); taints.Value != nil {
		v.refuse(finding.WebhookTaint, taints, "cannot be set, since "+noPoolTaints, "")
	}
}

func (v *verdict) deployment(root tree.Node) {
	spec, machine := root.At("spec"), root.At("spec.template.spec")
	v.workerObject(root)
	v.labelName(root.At("metadata.name"))
	v.machineNaming(spec, "machineSet.name")
	v.countOrPercentage(finding.WebhookRollout, spec.At("remediation.maxInFlight"))
	v.strategy(spec.At("rollout.strategy"))
	v.taints(machine)
	for _, key := range machine.Each("taints[].key") {
		if key.Value == "node-role.kubernetes.io/control-plane" {
			v.refuse(finding.WebhookTaint, key, "is not for workers", "")
		}
	}
	// The webhook first adds the cluster's name to both the selector and the machines' labels.
	cluster := labels.Set{clusterv1.ClusterNameLabel: spec.Text("clusterName")}
	selector, own := v.selector(spec.At("selector"), cluster), spec.At("template.metadata")
	if selector != nil && !selector.Matches(labels.Merge(own.Strings("labels"), cluster)) {
		v.refuse(finding.WebhookSelector, own.At("labels"), "must match spec.selector", "")
	}
	checks := []string{
		"All", "ControlPlaneIsStable", "ControlPlaneVersionSkew", "KubeadmVersionSkew", "KubernetesVersionSkew",
	}
	skipped := annotation(root, clusterv1.MachineSetSkipPreflightChecksAnnotation)
	isUnknown := func(name string) bool { return !slices.Contains(checks, strings.TrimSpace(name)) }
	if names := tree.Text(skipped.Value); names != "" && slices.ContainsFunc(strings.Split(names, ","), isUnknown) {
		v.refuse(finding.WebhookMetadata, skipped, "must list only "+strings.Join(checks, ", "), "")
	}
}

// selector returns a label selector with some more labels in it, or nil if it is not valid.
func (v *verdict) selector(field tree.Node, more labels.Set) labels.Selector {
	var wanted metav1.LabelSelector
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(tree.Map(field.Value), &wanted) // It was of that type.
	wanted.MatchLabels = labels.Merge(wanted.MatchLabels, more)
	selector, err := metav1.LabelSelectorAsSelector(&wanted)
	if err != nil {
		v.refuse(finding.WebhookSelector, field, "must be a valid label selector", "")
	}
	return selector
}

func (v *verdict) healthCheck(spec tree.Node) {
	v.require(spec.At("clusterName"))
	if selector := v.selector(spec.At("selector"), nil); selector != nil && selector.Empty() {
		v.refuse(finding.WebhookSelector, spec.At("selector"), "must select by at least one label", "")
	}
	label := spec.At("selector.matchLabels").Key(clusterv1.ClusterNameLabel)
	if label.Value != nil && label.Value != spec.Text("clusterName") {
		v.refuse(finding.WebhookSelector, label, "must be the same as spec.clusterName", "")
	}
	v.healthLimits(spec)
}
