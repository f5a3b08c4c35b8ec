package apiserver

import (
	"sync"

	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/kubernetes/pkg/apis/core/validation"
	"k8s.io/kubernetes/pkg/registry/apps/daemonset"
	"k8s.io/kubernetes/pkg/registry/apps/deployment"
	"k8s.io/kubernetes/pkg/registry/apps/statefulset"
	"k8s.io/kubernetes/pkg/registry/autoscaling/horizontalpodautoscaler"
	"k8s.io/kubernetes/pkg/registry/batch/cronjob"
	"k8s.io/kubernetes/pkg/registry/coordination/lease"
	"k8s.io/kubernetes/pkg/registry/core/limitrange"
	"k8s.io/kubernetes/pkg/registry/core/podtemplate"
	"k8s.io/kubernetes/pkg/registry/core/resourcequota"
	"k8s.io/kubernetes/pkg/registry/networking/ingress"
	"k8s.io/kubernetes/pkg/registry/networking/ingressclass"
	"k8s.io/kubernetes/pkg/registry/networking/networkpolicy"
	"k8s.io/kubernetes/pkg/registry/node/runtimeclass"
	"k8s.io/kubernetes/pkg/registry/policy/poddisruptionbudget"
	"k8s.io/kubernetes/pkg/registry/rbac/clusterrole"
	"k8s.io/kubernetes/pkg/registry/rbac/clusterrolebinding"
	"k8s.io/kubernetes/pkg/registry/rbac/role"
	"k8s.io/kubernetes/pkg/registry/rbac/rolebinding"
	"k8s.io/kubernetes/pkg/registry/scheduling/priorityclass"
	"k8s.io/kubernetes/pkg/registry/storage/csidriver"
	"k8s.io/kubernetes/pkg/registry/storage/storageclass"
	"k8s.io/kubernetes/pkg/registry/storage/volumeattributesclass"
)

// strategies holds, by group and kind, what the server does with each kind that people keep in Git.
// Where it can be, that is the server's own strategy. See [rules] for the others.
var strategies = sync.OnceValue(func() map[string]map[string]rest.RESTCreateUpdateStrategy {
	return map[string]map[string]rest.RESTCreateUpdateStrategy{
		"": {
			"ConfigMap":             plain(validation.ValidateConfigMap, validation.ValidateConfigMapUpdate),
			"Endpoints":             plain(validation.ValidateEndpointsCreate, validation.ValidateEndpointsUpdate),
			"LimitRange":            limitrange.Strategy,
			"Namespace":             namespaces(),
			"PersistentVolume":      volumes(),
			"PersistentVolumeClaim": claims(),
			"Pod":                   pods(),
			"PodTemplate":           podtemplate.Strategy,
			"ReplicationController": replicationControllers(),
			"ResourceQuota":         resourcequota.Strategy,
			"Secret":                plain(validation.ValidateSecret, validation.ValidateSecretUpdate),
			"Service":               services(),
			"ServiceAccount":        plain(validation.ValidateServiceAccount, validation.ValidateServiceAccountUpdate),
		},
		"admissionregistration.k8s.io": {
			"MutatingWebhookConfiguration":   mutatingWebhooks(),
			"ValidatingWebhookConfiguration": validatingWebhooks(),
		},
		"apiextensions.k8s.io": {
			"CustomResourceDefinition": definitions(),
		},
		"apiregistration.k8s.io": {
			"APIService": apiServices(),
		},
		"apps": {
			"DaemonSet":   daemonset.Strategy,
			"Deployment":  deployment.Strategy,
			"ReplicaSet":  replicaSets(),
			"StatefulSet": statefulset.Strategy,
		},
		"autoscaling": {
			"HorizontalPodAutoscaler": horizontalpodautoscaler.Strategy,
		},
		"batch": {
			"CronJob": cronjob.Strategy,
			"Job":     jobs(),
		},
		"coordination.k8s.io": {
			"Lease": lease.Strategy,
		},
		"discovery.k8s.io": {
			"EndpointSlice": endpointSlices(),
		},
		"networking.k8s.io": {
			"Ingress":       ingress.Strategy,
			"IngressClass":  ingressclass.Strategy,
			"NetworkPolicy": networkpolicy.Strategy,
		},
		"node.k8s.io": {
			"RuntimeClass": runtimeclass.Strategy,
		},
		"policy": {
			"PodDisruptionBudget": poddisruptionbudget.Strategy,
		},
		"rbac.authorization.k8s.io": {
			"ClusterRole":        clusterrole.Strategy,
			"ClusterRoleBinding": clusterrolebinding.Strategy,
			"Role":               role.Strategy,
			"RoleBinding":        rolebinding.Strategy,
		},
		"scheduling.k8s.io": {
			"PriorityClass": priorityclass.Strategy,
		},
		"storage.k8s.io": {
			"CSIDriver":             csidriver.Strategy,
			"StorageClass":          storageclass.Strategy,
			"VolumeAttributesClass": volumeattributesclass.Strategy,
		},
	}
})
