package workloads

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// blockedDrain finds a budget that allows no eviction even while all its pods are healthy.
func blockedDrain(budget *kinds.Member, now workloads, scalers autoscalers) []finding.Finding {
	var spec struct {
		Selector       *metav1.LabelSelector `json:"selector"`
		MinAvailable   *intstr.IntOrString   `json:"minAvailable"`
		MaxUnavailable *intstr.IntOrString   `json:"maxUnavailable"`
	}
	if runtime.DefaultUnstructuredConverter.FromUnstructured(tree.Map(budget.Data, "spec"), &spec) != nil {
		return nil
	}
	selector, err := metav1.LabelSelectorAsSelector(spec.Selector)
	if err != nil {
		return nil
	}
	var first *kinds.Member
	pods := 0
	for _, w := range now.selected(budget, selector) {
		count := scalers.mostPods(w)
		if pods += count; first == nil && count > 0 {
			first = w.Member
		}
	}
	if first == nil {
		return nil
	}
	fault := finding.Finding{Code: finding.BlockedDrain, Path: manifest.Keys("spec"), Hint: "set maxUnavailable: 1"}
	fault.Message = "lets no pod of " + first.ID.String() + " be evicted, so a drain of its node hangs"
	spare := 0
	switch {
	case spec.MaxUnavailable != nil:
		fault.Path = fault.Path.Key("maxUnavailable")
		spare, err = intstr.GetScaledValueFromIntOrPercent(spec.MaxUnavailable, pods, true)
	case spec.MinAvailable != nil:
		fault.Path, fault.Hint = fault.Path.Key("minAvailable"), "run more replicas, or use maxUnavailable: 1 in its place"
		var needed int
		needed, err = intstr.GetScaledValueFromIntOrPercent(spec.MinAvailable, pods, true)
		spare = pods - needed
	default:
		fault.Message = "has neither minAvailable nor maxUnavailable, and so " + fault.Message
	}
	if err != nil || spare > 0 {
		return nil
	}
	return []finding.Finding{fault}
}

// mostPods returns how many lasting pods a workload may have that a drain would evict.
func (a autoscalers) mostPods(w workload) int {
	switch w.ID.Kind {
	case "DaemonSet", "Job", "CronJob", "Pod":
		return 0
	}
	if scaler, isScaled := a[w.ID]; isScaled {
		return scaler.most
	}
	if replicas, isGiven := tree.Int(w.Data, "spec", "replicas"); isGiven {
		return max(0, replicas)
	}
	return 1
}
