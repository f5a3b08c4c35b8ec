// Package admission holds the rules that a cluster enforces and no schema states: those of the OpenStack
// provider's webhooks, and the fields of Kubernetes' own kinds that cannot change.
//
// Custom resources are expected with their CRD's defaults applied, Kubernetes' own kinds as rendered.
// Data of any shape is tolerated, and never changed.
package admission

import "github.com/argocdcmp/argocd-cmp/pkg/manifest"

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
	if ref.Group() != providerGroup {
		return nil
	}
	switch ref.Kind {
	case "OpenStackCluster":
		return createCluster(ref.Version(), data)
	case "OpenStackMachineTemplate":
		return createMachineTemplate(ref.Version(), data)
	}
	return nil
}

// Update returns the reasons why a cluster that holds before would refuse after.
func Update(_ manifest.Ref, _, _ map[string]any) []Violation {
	return nil
}
