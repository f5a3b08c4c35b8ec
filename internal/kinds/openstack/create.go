package openstack

import (
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// create returns the reasons why the provider's webhook would refuse a new object.
func create(object manifest.Object, _ kinds.Server) []finding.Finding {
	ref := object.Ref()
	switch {
	case !knownVersion(ref.Version()):
		return nil
	case ref.Kind == clusterKind:
		return createCluster(ref.Version(), object.Data)
	case ref.Kind == machineTemplateKind:
		return createMachineTemplate(object.Data)
	}
	return nil
}

func createCluster(version string, data map[string]any) []finding.Finding {
	// v1alpha7 cannot express a rule, and v0.14.7 inspects only one of its three lists.
	var lists []string
	switch version {
	case v1beta1:
		lists = []string{"allNodesSecurityGroupRules"}
	case v1beta2:
		lists = []string{
			"clusterNodesSecurityGroupRules", "controlPlaneNodesSecurityGroupRules", "workerNodesSecurityGroupRules",
		}
	}
	var found []finding.Finding
	for _, list := range lists {
		for path, rule := range tree.Match(data, "spec.managedSecurityGroups."+list+"[]") {
			var remotes []string
			for _, key := range []string{"remoteGroupID", "remoteIPPrefix", "remoteManagedGroups"} {
				// An empty string or list counts: the webhook asks only whether the field was given.
				if tree.Get(rule, key) != nil {
					remotes = append(remotes, key)
				}
			}
			if len(remotes) > 1 {
				found = append(found, finding.Finding{
					Code:    finding.WebhookSecurityGroupRemote,
					Path:    path,
					Message: "a rule takes one kind of remote, but this one has " + strings.Join(remotes, " and "),
					Hint:    "write one rule for each remote",
				})
			}
		}
	}
	return found
}

func createMachineTemplate(data map[string]any) []finding.Finding {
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
