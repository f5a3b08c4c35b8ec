// Package clusterapi holds what we know about Cluster API's own kinds and those of its kubeadm providers: their
// fields, what their webhooks refuse, what they refer to, and what a change to them does to machines.
//
// Like the webhooks, the package converts v1beta1 to v1beta2 and reasons about that alone (hub.go). A path is turned
// back into the author's version before anyone sees it (versions.go). A set works out each [Cluster] and each [Group]
// of machines once, and the rules between objects and the effects read those.
package clusterapi

import (
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
)

// release is that of the linked API module, and of the webhooks and controllers that the rules follow.
const release = "Cluster API 1.14"

const (
	coreGroup         = "cluster.x-k8s.io"
	bootstrapGroup    = "bootstrap.cluster.x-k8s.io"
	controlPlaneGroup = "controlplane.cluster.x-k8s.io"

	v1beta1 = "v1beta1"
	v1beta2 = "v1beta2"
)

const (
	clusterKind              = "Cluster"
	classKind                = "ClusterClass"
	deploymentKind           = "MachineDeployment"
	poolKind                 = "MachinePool"
	healthCheckKind          = "MachineHealthCheck"
	configKind               = "KubeadmConfig"
	configTemplateKind       = "KubeadmConfigTemplate"
	controlPlaneKind         = "KubeadmControlPlane"
	controlPlaneTemplateKind = "KubeadmControlPlaneTemplate"
)

// Owner returns what we know about these kinds.
func Owner() kinds.Owner {
	return kinds.Owner{
		Owns: func(group string) bool {
			return group == coreGroup || group == bootstrapGroup || group == controlPlaneGroup
		},
		Types:      types,
		Create:     create,
		Update:     update,
		Renamed:    renamed,
		References: references,
		Between:    between,
		Effects:    effects,
		Declared:   declared(),
	}
}
