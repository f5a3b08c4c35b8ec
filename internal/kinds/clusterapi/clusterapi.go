// Package clusterapi holds what we know about Cluster API's own kinds and those of its kubeadm providers: their
// fields, what their webhooks refuse, what they refer to, and what a change to them does to machines.
//
// Like the webhooks, the package converts v1beta1 to v1beta2 and reasons about that alone (hub.go). A path is turned
// back into the author's version before anyone sees it (versions.go).
package clusterapi

import (
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	bootstrapv1beta1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta1"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1beta1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta1"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1beta1 "sigs.k8s.io/cluster-api/api/core/v1beta1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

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

func types() []kinds.Type {
	return slices.Concat(
		bothVersions[clusterv1beta1.Cluster, clusterv1.Cluster](coreGroup),
		bothVersions[clusterv1beta1.ClusterClass, clusterv1.ClusterClass](coreGroup),
		bothVersions[clusterv1beta1.MachineDeployment, clusterv1.MachineDeployment](coreGroup),
		bothVersions[clusterv1beta1.MachineHealthCheck, clusterv1.MachineHealthCheck](coreGroup),
		bothVersions[bootstrapv1beta1.KubeadmConfig, bootstrapv1.KubeadmConfig](bootstrapGroup),
		bothVersions[bootstrapv1beta1.KubeadmConfigTemplate, bootstrapv1.KubeadmConfigTemplate](bootstrapGroup),
		bothVersions[controlplanev1beta1.KubeadmControlPlane, controlplanev1.KubeadmControlPlane](controlPlaneGroup),
		bothVersions[controlplanev1beta1.KubeadmControlPlaneTemplate, controlplanev1.KubeadmControlPlaneTemplate](
			controlPlaneGroup),
	)
}

func bothVersions[Old, Hub any](group string) []kinds.Type {
	kind := schema.GroupKind{Group: group, Kind: reflect.TypeFor[Hub]().Name()}
	return []kinds.Type{
		{GroupVersionKind: kind.WithVersion(v1beta1), Go: reflect.TypeFor[Old](), Release: release},
		{GroupVersionKind: kind.WithVersion(v1beta2), Go: reflect.TypeFor[Hub](), Release: release},
	}
}
