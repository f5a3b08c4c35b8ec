package kinds

import (
	"cmp"
	"slices"
	"sync"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/schema"
)

// Scopes knows which of a cluster's kinds have no namespace. The zero Scopes knows the built-in kinds.
type Scopes struct {
	// declared tells for the kind of each CRD whether it is cluster-scoped.
	declared map[groupKind]bool
}

// ScopesOf learns from the CRDs among the objects. Of two for one kind, the later holds.
func ScopesOf(objects ...[]manifest.Object) Scopes {
	declared := map[groupKind]bool{}
	for _, list := range objects {
		for _, object := range list {
			if object.Text("kind") == "CustomResourceDefinition" {
				kind := groupKind{object.Text("spec", "group"), object.Text("spec", "names", "kind")}
				declared[kind] = object.Text("spec", "scope") == "Cluster"
			}
		}
	}
	return Scopes{declared}
}

// ID returns the identity of an object that an app with that destination renders. A kind whose scope is not known
// is taken to have namespaces, as Argo CD takes it.
func (s Scopes) ID(object manifest.Object, destinationNamespace string) manifest.ID {
	ref := object.Ref()
	id := manifest.ID{Group: ref.Group(), Kind: ref.Kind, Name: ref.Name}
	isClusterScoped, isDeclared := s.declared[groupKind{id.Group, id.Kind}]
	if !isDeclared {
		isClusterScoped = slices.Contains(clusterScopedKinds()[id.Group], id.Kind) ||
			schema.Of(id.Group, id.Kind).Shape == schema.ClusterScoped
	}
	if !isClusterScoped {
		id.Namespace = cmp.Or(ref.Namespace, destinationNamespace)
	}
	return id
}

// clusterScopedKinds holds Kubernetes' own, by group. A test compares them with the linked release.
var clusterScopedKinds = sync.OnceValue(func() map[string][]string {
	return map[string][]string{
		"": {"ComponentStatus", "Namespace", "Node", "PersistentVolume"},
		"admissionregistration.k8s.io": {
			"MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding", "MutatingWebhookConfiguration",
			"ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding", "ValidatingWebhookConfiguration",
		},
		"apiextensions.k8s.io":         {"CustomResourceDefinition"},
		"apiregistration.k8s.io":       {"APIService"},
		"authentication.k8s.io":        {"SelfSubjectReview", "TokenReview"},
		"authorization.k8s.io":         {"SelfSubjectAccessReview", "SelfSubjectRulesReview", "SubjectAccessReview"},
		"certificates.k8s.io":          {"CertificateSigningRequest", "ClusterTrustBundle"},
		"flowcontrol.apiserver.k8s.io": {"FlowSchema", "PriorityLevelConfiguration"},
		"internal.apiserver.k8s.io":    {"StorageVersion"},
		"networking.k8s.io":            {"IPAddress", "IngressClass", "ServiceCIDR"},
		"node.k8s.io":                  {"RuntimeClass"},
		"policy":                       {"PodSecurityPolicy"},
		"rbac.authorization.k8s.io":    {"ClusterRole", "ClusterRoleBinding"},
		"resource.k8s.io":              {"DeviceClass", "DeviceTaintRule", "ResourcePoolStatusRequest", "ResourceSlice"},
		"scheduling.k8s.io":            {"PriorityClass"},
		"storage.k8s.io": {
			"CSIDriver", "CSINode", "StorageClass", "VolumeAttachment", "VolumeAttributesClass",
		},
		"storagemigration.k8s.io": {"StorageVersionMigration"},
	}
})
