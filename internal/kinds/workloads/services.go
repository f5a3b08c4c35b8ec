package workloads

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// selectorOf leaves out the labels that controllers add to pods. It is empty for a Service that selects nothing.
func selectorOf(service *kinds.Member) labels.Set {
	if service == nil || service.Text("spec", "type") == "ExternalName" {
		return nil
	}
	selector := labelsIn(tree.Map(service.Data, "spec", "selector"))
	for _, key := range []string{
		"statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index", "controller-revision-hash",
		"pod-template-hash", "rollouts-pod-template-hash", "job-name", "batch.kubernetes.io/job-name",
	} {
		delete(selector, key)
	}
	return selector
}

func (w workloads) behind(service *kinds.Member) []workload {
	selector := selectorOf(service)
	if len(selector) == 0 {
		return nil
	}
	return w.selected(service, labels.SelectorFromValidatedSet(selector))
}

// lostPods finds a Service that selected pods at the base, and selects none now. old may be nil.
func lostPods(old, service *kinds.Member, earlier, now workloads) []finding.Finding {
	had, selector := earlier.behind(old), selectorOf(service)
	if len(had) == 0 || len(selector) == 0 || len(now.behind(service)) > 0 || sops.IsStandIn(selector.String()) {
		return nil
	}
	fault := finding.Finding{Code: finding.NoEndpoints, Path: manifest.Keys("spec", "selector")}
	fault.Message = "selected the pods of " + had[0].ID.String() + ", and after this change selects none"
	neighbours := now[service.ID.Namespace]
	i := slices.IndexFunc(neighbours, func(w workload) bool { return w.ID == had[0].ID })
	if i < 0 {
		// A new selector in place of a workload that goes is how pods are handed to an operator.
		if !maps.Equal(selector, selectorOf(old)) {
			return nil
		}
		fault.Hint = "keep that workload, or remove the Service too"
		return []finding.Finding{fault}
	}
	for _, key := range slices.Sorted(maps.Keys(selector)) {
		if value, has := neighbours[i].labels[key]; !has || value != selector[key] {
			fault.Hint = "give the selector and the pods the same label " + key
		}
	}
	return []finding.Finding{fault}
}

// unnamedPorts finds a targetPort that none of the Service's pods has.
func unnamedPorts(service *kinds.Member, now workloads) []finding.Finding {
	pods := now.behind(service)
	if len(pods) == 0 {
		return nil
	}
	names := map[string][]string{}
	for _, pod := range pods {
		for _, pattern := range []string{"containers[].ports[]", "initContainers[].ports[]"} {
			for _, port := range tree.Match(pod.spec, pattern) {
				names[protocolOf(port)] = append(names[protocolOf(port)], tree.Text(port, "name"))
			}
		}
	}
	var faults []finding.Finding
	for path, port := range tree.Match(service.Data, "spec.ports[]") {
		name, protocol := tree.Text(port, "targetPort"), protocolOf(port)
		if name != "" && !slices.Contains(names[protocol], name) {
			faults = append(faults, finding.Finding{
				Code: finding.NoEndpoints, Path: path.Key("targetPort"),
				Message: fmt.Sprintf("names no %s port of the pods of %s, so this port leads nowhere", protocol, pods[0].ID),
				Hint:    cmp.Or(kinds.DidYouMean(name, names[protocol]), "name a port of a container, or give its number"),
			})
		}
	}
	return faults
}

func protocolOf(port any) string { return cmp.Or(tree.Text(port, "protocol"), "TCP") }
