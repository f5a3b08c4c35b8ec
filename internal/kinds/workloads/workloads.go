// Package workloads finds what is wrong between workloads and the Services, budgets and autoscalers that select
// them. Operators make pods that Git does not show, so each rule needs its evidence from the pods that Git does.
package workloads

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
)

// Between returns the findings on members of after. before is the same cluster at the base revision, or nil.
func Between(before, after *kinds.Set) []finding.Finding {
	earlier, now, scalers := workloadsOf(before), workloadsOf(after), autoscalersOf(after)
	var findings []finding.Finding
	add := func(member *kinds.Member, faults []finding.Finding) {
		for _, fault := range faults {
			fault.Refusal = finding.Never
			findings = append(findings, member.Attach(fault))
		}
	}
	for _, service := range after.OfKind("", "Service") {
		add(service, slices.Concat(lostPods(before.Get(service.ID), service, earlier, now), unnamedPorts(service, now)))
	}
	for _, budget := range after.OfKind("policy", "PodDisruptionBudget") {
		add(budget, blockedDrain(budget, now, scalers))
	}
	for _, member := range after.All() {
		if scaler, isScaled := scalers[member.ID]; isScaled {
			add(member, fixedReplicas(member, scaler))
		}
	}
	return findings
}

// workload is an object that makes pods, or a Pod.
type workload struct {
	*kinds.Member
	labels labels.Set
	spec   map[string]any
}

// workloads holds those of each namespace.
type workloads map[string][]workload

// workloadsOf takes any kind with a template of pods where a Deployment has it, such as Argo's Rollout.
func workloadsOf(set *kinds.Set) workloads {
	found := workloads{}
	for _, member := range set.All() {
		pod := tree.Get(member.Data, "spec", "template")
		switch {
		case member.Is("", "Pod"):
			pod = member.Data
		case member.Is("batch", "CronJob"):
			pod = tree.Get(member.Data, "spec", "jobTemplate", "spec", "template")
		}
		if tree.List(pod, "spec", "containers") != nil {
			own := workload{member, labelsIn(tree.Map(pod, "metadata", "labels")), tree.Map(pod, "spec")}
			found[member.ID.Namespace] = append(found[member.ID.Namespace], own)
		}
	}
	return found
}

func labelsIn(written map[string]any) labels.Set {
	set := labels.Set{}
	for key, value := range written {
		set[key] = tree.Text(value)
	}
	return set
}

// selected returns the workloads beside a member whose pods a selector matches.
func (w workloads) selected(by *kinds.Member, selector labels.Selector) []workload {
	var found []workload
	for _, candidate := range w[by.ID.Namespace] {
		if selector.Matches(candidate.labels) {
			found = append(found, candidate)
		}
	}
	return found
}
