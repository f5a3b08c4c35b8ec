package openstack

import (
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

const machineKind = "OpenStackMachine"

// create returns the reasons why the provider's webhook would refuse a new object, and why its controllers would
// never build it. A cluster's template is whole only with the patches of its class, so between judges that.
func create(object manifest.Object, server kinds.Server) []finding.Finding {
	ref := object.Ref()
	switch {
	case !knownVersion(ref.Version()):
		return nil
	case ref.Kind == clusterKind:
		return append(remoteFaults(object, server), clusterFaults(object)...)
	case ref.Kind == machineTemplateKind:
		return append(providerIDFaults(object.Data), machineFaults(object)...)
	case ref.Kind == machineKind:
		return machineFaults(object)
	}
	return nil
}

func providerIDFaults(data map[string]any) []finding.Finding {
	path := manifest.Keys("spec", "template", "spec", "providerID")
	if id, _ := path.Get(data); id == nil {
		return nil
	}
	return []finding.Finding{{
		Code:    finding.WebhookProviderID,
		Path:    path,
		Message: "names a single server, so a template cannot have it",
		Hint:    "remove it; the provider sets it on each machine",
	}}
}
