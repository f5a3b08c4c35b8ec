// Package admission holds the rules that a cluster enforces and no schema states: those of the OpenStack
// provider's webhooks, and the fields of Kubernetes' own kinds that cannot change.
//
// Custom resources are expected with their CRD's defaults applied, Kubernetes' own kinds as rendered.
// Data of any shape is tolerated, and never changed.
package admission

import (
	"strings"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Violation is one reason why a cluster would refuse an object.
type Violation struct {
	Code          string
	Path          manifest.Path
	Message, Hint string
}

const (
	codeRemotes    = "webhook-security-group-remote"
	codeProviderID = "webhook-provider-id"
	codeImmutable  = "immutable-field"
)

// Create returns the reasons why a webhook would refuse to create the object.
func Create(ref manifest.Ref, data map[string]any) []Violation {
	if ref.Group() != providerGroup || !knownVersion(ref.Version()) {
		return nil
	}
	switch ref.Kind {
	case clusterKind:
		return createCluster(ref.Version(), data)
	case machineTemplateKind:
		return createMachineTemplate(data)
	}
	return nil
}

// Update returns the reasons why a cluster that holds before would refuse after, which ref names. It leaves
// out what Create finds in after, and any refusal that hangs on the state of the cluster.
func Update(ref manifest.Ref, before, after map[string]any) []Violation {
	if Recreated(after) {
		return nil
	}
	old := ref
	if apiVersion := text(before, "apiVersion"); apiVersion != "" {
		old.APIVersion = apiVersion
	}
	c := &change{before: before, after: after}
	switch {
	case ref.Group() == providerGroup && old.Group() == providerGroup:
		updateProvider(c, ref.Kind, old.Version(), ref.Version())
	case ref.Version() == "v1" && old.APIVersion == ref.APIVersion:
		updateKubernetes(c, ref)
	}
	return c.found
}

// Recreated tells whether Argo CD replaces the object with a new one, so that no rule for updates applies.
func Recreated(data map[string]any) bool {
	annotations := object(data, "metadata", "annotations")
	if annotations["argocd.argoproj.io/hook"] != nil {
		return true
	}
	// Argo CD syncs a crd-install hook as an ordinary object.
	if hook := annotations["helm.sh/hook"]; hook != nil && hook != "crd-install" {
		return true
	}
	var force, replace bool
	for option := range strings.SplitSeq(text(annotations, "argocd.argoproj.io/sync-options"), ",") {
		option = strings.TrimSpace(option)
		force = force || option == "Force=true"
		replace = replace || option == "Replace=true"
	}
	return force && replace
}
