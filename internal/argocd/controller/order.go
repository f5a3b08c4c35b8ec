package controller

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/owners"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// checkOrder finds the pods that need what the app applies only once they are healthy. A Namespace or a CRD is never
// too late, since Argo CD moves it up to the first object that needs it.
func (i *inspection) checkOrder() {
	i.checkWavesOfCRDs()
	steps := map[manifest.ID]apply.Step{}
	for _, member := range i.Members {
		step, isApplied := apply.FirstStep(member.Object)
		for _, id := range Provides(member) {
			if earlier, found := steps[id]; isApplied && (!found || step.Before(earlier)) {
				steps[id] = step
			}
		}
	}
	for _, member := range i.Members {
		step, isApplied := apply.FirstStep(member.Object)
		if !isApplied || !isWaitedFor(member) {
			continue
		}
		for _, need := range needs(member) {
			if later, found := steps[need.To]; found && step.Before(later) && !i.Target.Has(need.To) {
				hint := "give that an earlier wave, or this a later one"
				if later.Phase != step.Phase {
					hint = fmt.Sprintf("give that the annotation %s: %s", apply.HookAnnotation, step.Phase)
				}
				const message = "needs %s/%s in %s, but that comes only in %s, so a first sync never ends"
				i.add(member.Object, finding.Finding{
					Code: finding.SyncOrder, Path: need.Path, Hint: hint,
					Message: fmt.Sprintf(message, need.To.Kind, need.To.Name, step, later),
				})
			}
		}
	}
}

// checkWavesOfCRDs finds the CRDs whose wave does not hold, because an object of their kind has an earlier one.
func (i *inspection) checkWavesOfCRDs() {
	for _, crd := range i.Members {
		path := manifest.Keys("metadata", "annotations", apply.WaveAnnotation)
		if _, hasWave := path.Get(crd.Data); !hasWave || !crd.Is("apiextensions.k8s.io", "CustomResourceDefinition") {
			continue
		}
		written, _ := apply.FirstStep(crd.Object)
		for _, member := range i.Members {
			step, isApplied := apply.FirstStep(member.Object)
			if isApplied && step.Before(written) && member.Is(crd.Text("spec", "group"), crd.Text("spec", "names", "kind")) {
				i.add(crd.Object, finding.Finding{
					Code: finding.IgnoredOption, Path: path, Hint: "give the CRD the earlier wave",
					Message: fmt.Sprintf("does not hold, since Argo CD moves the CRD up to %s in %s", member.Ref(), step),
				})
				break
			}
		}
	}
}

// Provides returns an object's ID, and that of the Secret that its controller makes of it.
func Provides(member *kinds.Member) []manifest.ID {
	secret := ""
	switch member.ID.Kind + "." + member.ID.Group {
	case "ExternalSecret.external-secrets.io":
		secret = cmp.Or(member.Text("spec", "target", "name"), member.ID.Name)
	case "SealedSecret.bitnami.com":
		secret = member.ID.Name
	case "Certificate.cert-manager.io":
		secret = member.Text("spec", "secretName")
	default:
		return []manifest.ID{member.ID}
	}
	return []manifest.ID{member.ID, member.Beside("", "Secret", secret)}
}

// isWaitedFor tells whether an object is healthy only once a pod of its own has started.
func isWaitedFor(member *kinds.Member) bool {
	replicas, hasReplicas := tree.Int(member.Data, "spec", "replicas")
	switch member.ID.Kind + "." + member.ID.Group {
	case "Pod.", "Deployment.apps", "ReplicaSet.apps", "StatefulSet.apps", "Job.batch":
		isIdle := tree.Get(member.Data, "spec", "suspend") == true || tree.Get(member.Data, "spec", "paused") == true
		return !isIdle && (!hasReplicas || replicas > 0)
	case "DaemonSet.apps":
		return member.Text("spec", "updateStrategy", "type") != "OnDelete"
	}
	return false
}

// needs returns what a workload's pods cannot start without.
func needs(member *kinds.Member) []kinds.Reference {
	// An image may need no credentials, and Kubernetes makes the default account.
	found := slices.DeleteFunc(owners.Of(member.ID.Group).References(member), func(reference kinds.Reference) bool {
		return strings.Contains(reference.Path.String(), "imagePullSecrets") ||
			reference.To.Kind == "ServiceAccount" && reference.To.Name == "default"
	})
	spec := "spec.template.spec."
	if member.ID.Kind == "Pod" {
		spec = "spec."
	}
	// In OpenStack-Helm, an init container waits for the Jobs that this variable lists as NAME or NAMESPACE:NAME.
	for at, variable := range tree.Match(member.Data, spec+"initContainers[].env[]") {
		if tree.Text(variable, "name") != "DEPENDENCY_JOBS" {
			continue
		}
		for entry := range strings.SplitSeq(tree.Text(variable, "value"), ",") {
			job := member.Beside("batch", "Job", strings.TrimSpace(entry))
			if namespace, name, hasNamespace := strings.Cut(job.Name, ":"); hasNamespace {
				job.Namespace, job.Name = namespace, name
			}
			found = append(found, kinds.Reference{Path: at.Key("value"), To: job})
		}
	}
	return found
}
