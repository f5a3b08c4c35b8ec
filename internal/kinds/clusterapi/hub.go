package clusterapi

import (
	"encoding/json"
	"reflect"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/conversion"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	bootstrapv1beta1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta1"
	controlplanev1beta1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta1"
	clusterv1beta1 "sigs.k8s.io/cluster-api/api/core/v1beta1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// apiKind is one of the kinds whose Go types we link.
type apiKind struct {
	types []kinds.Type
	// toHub returns an object's metadata and spec as v1beta2, or nil if they do not decode.
	toHub func(manifest.Object) map[string]any
}

var apiKinds = sync.OnceValue(func() []apiKind {
	return []apiKind{
		kindOf(coreGroup, clusterv1beta1.Convert_v1beta1_Cluster_To_v1beta2_Cluster),
		kindOf(coreGroup, clusterv1beta1.Convert_v1beta1_ClusterClass_To_v1beta2_ClusterClass),
		kindOf(coreGroup, clusterv1beta1.Convert_v1beta1_MachineDeployment_To_v1beta2_MachineDeployment),
		kindOf(coreGroup, clusterv1beta1.Convert_v1beta1_MachinePool_To_v1beta2_MachinePool),
		kindOf(coreGroup, clusterv1beta1.Convert_v1beta1_MachineHealthCheck_To_v1beta2_MachineHealthCheck),
		kindOf(bootstrapGroup, bootstrapv1beta1.Convert_v1beta1_KubeadmConfig_To_v1beta2_KubeadmConfig),
		kindOf(bootstrapGroup, bootstrapv1beta1.Convert_v1beta1_KubeadmConfigTemplate_To_v1beta2_KubeadmConfigTemplate),
		kindOf(controlPlaneGroup, controlplanev1beta1.Convert_v1beta1_KubeadmControlPlane_To_v1beta2_KubeadmControlPlane),
		kindOf(controlPlaneGroup,
			controlplanev1beta1.Convert_v1beta1_KubeadmControlPlaneTemplate_To_v1beta2_KubeadmControlPlaneTemplate),
	}
})

func types() []kinds.Type {
	var all []kinds.Type
	for _, kind := range apiKinds() {
		all = append(all, kind.types...)
	}
	return all
}

// hub returns an object as the webhooks see it: with the names of v1beta2, and without the fields that are the same
// as absent ones to its Go type. The node has no value if the object does not decode.
func hub(object manifest.Object) tree.Node {
	for _, kind := range apiKinds() {
		if kind.types[0].Kind != object.Text("kind") {
			continue
		}
		if data := kind.toHub(object); data != nil {
			return tree.Node{Value: data}
		}
	}
	return tree.Node{}
}

func kindOf[Old, Hub any](group string, convert func(*Old, *Hub, conversion.Scope) error) apiKind {
	kind := schema.GroupKind{Group: group, Kind: reflect.TypeFor[Hub]().Name()}
	types := []kinds.Type{
		{GroupVersionKind: kind.WithVersion(v1beta1), Go: reflect.TypeFor[Old](), Release: release},
		{GroupVersionKind: kind.WithVersion(v1beta2), Go: reflect.TypeFor[Hub](), Release: release},
	}
	return apiKind{types, func(object manifest.Object) map[string]any {
		old, converted, typed := new(Old), new(Hub), new(Hub)
		text, err := json.Marshal(map[string]any{"metadata": object.Data["metadata"], "spec": object.Data["spec"]})
		switch version := object.Ref().Version(); {
		case err != nil:
		case version == v1beta2 && utiljson.Unmarshal(text, typed) == nil:
			return untyped(typed)
		case version == v1beta1 && utiljson.Unmarshal(text, old) == nil && convert(old, converted, nil) == nil:
			// The conversion webhook answers in JSON, which leaves out an empty list, and that is decoded again.
			answer := untyped(converted)
			finishConversion(object, answer)
			if runtime.DefaultUnstructuredConverter.FromUnstructured(answer, typed) == nil {
				return untyped(typed)
			}
		}
		return nil
	}}
}

func untyped(object any) map[string]any {
	data, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(object) // It was decoded from JSON.
	return data
}

// finishConversion does what the API module leaves to the conversion webhook, which is not in that module.
func finishConversion(old manifest.Object, converted map[string]any) {
	for _, pattern := range referencePatterns(old.Ref().Kind) {
		if ref := asWritten(old, pattern); ref != nil && !strings.HasSuffix(pattern, "templateRef") {
			group := manifest.Ref{APIVersion: tree.Text(ref, "apiVersion")}.Group()
			put(converted, pattern, map[string]any{
				"apiGroup": group, "kind": tree.Text(ref, "kind"), "name": tree.Text(ref, "name"),
			})
		}
	}
	for _, r := range renames(old.Ref().Kind) {
		if strings.Contains(r.v1beta2, ".timeouts.") {
			if timeout, err := time.ParseDuration(tree.Text(asWritten(old, r.v1beta2))); err == nil {
				put(converted, r.v1beta2, int64(*clusterv1.ConvertToSeconds(&metav1.Duration{Duration: timeout})))
			}
		}
	}
	// For these fields v1beta1 cannot tell false or 0 from absent.
	optional := "ignition.containerLinuxConfig.strict files[].append" +
		kinds.Under("joinConfiguration.discovery", `bootstrapToken.unsafeSkipCAVerification
			file.kubeConfig.cluster.insecureSkipTLSVerify file.kubeConfig.user.exec.provideClusterInfo`) +
		kinds.Under(kinds.Under("clusterConfiguration", "apiServer controllerManager scheduler"), "extraVolumes[].readOnly")
	retry := tree.Node{Value: converted}.Each("spec.template.spec.remediation.retryPeriodSeconds")
	for _, field := range append(retry, inKubeadm(manifest.Object{Data: converted}, optional)...) {
		if tree.Blank(field.Value) {
			tree.Delete(converted, field.Path)
		}
	}
}

// put sets the field under dotted keys, and makes the maps that lead to it.
func put(data map[string]any, keys string, value any) {
	_ = unstructured.SetNestedField(data, value, strings.Split(keys, ".")...) // The Go types have maps there.
}
