package clusterapi

import (
	"maps"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
)

// choices judges the fields that take one of a few words. The CRDs say so, but the Go types do not. A newer release
// may know more words.
func (v *verdict) choices() {
	known := choicesOf(v.object.Ref().Kind)
	for _, pattern := range slices.Sorted(maps.Keys(known)) {
		words := known[pattern]
		for path, value := range matchHub(v.object, pattern) {
			word, isText := value.(string)
			if !isText || slices.Contains(words, word) {
				continue
			}
			v.faults = append(v.faults, finding.Finding{
				Code: finding.UnsupportedValue, Path: path, Refusal: finding.AsNew,
				Message: "must be one of " + strings.Join(words, ", "), Hint: kinds.DidYouMean(word, words),
			})
		}
	}
}

func choicesOf(kind string) map[string][]string {
	switch kind {
	case deploymentKind:
		return workerChoices("spec.")
	case clusterKind:
		return workerChoices("spec.topology.workers.machineDeployments[].")
	case classKind:
		choices := workerChoices("spec.workers.machineDeployments[].")
		choices["spec.patches[].definitions[].jsonPatches[].op"] = []string{"add", "replace", "remove"}
		return choices
	case configKind:
		return kubeadmChoices("spec.")
	case configTemplateKind:
		return kubeadmChoices("spec.template.spec.")
	case controlPlaneKind:
		return kubeadmChoices("spec.kubeadmConfigSpec.")
	case controlPlaneTemplateKind:
		return kubeadmChoices("spec.template.spec.kubeadmConfigSpec.")
	}
	return nil
}

func workerChoices(prefix string) map[string][]string {
	return map[string][]string{
		prefix + "rollout.strategy.type": {"RollingUpdate", "OnDelete"},
		prefix + "deletion.order":        {"Random", "Newest", "Oldest"},
	}
}

func kubeadmChoices(prefix string) map[string][]string {
	policies := []string{"Always", "IfNotPresent", "Never"}
	return map[string][]string{
		prefix + "format":           {"cloud-config", "ignition"},
		prefix + "files[].encoding": {"base64", "gzip", "gzip+base64"},

		prefix + "initConfiguration.nodeRegistration.imagePullPolicy": policies,
		prefix + "joinConfiguration.nodeRegistration.imagePullPolicy": policies,
	}
}
