package admission

import (
	"bytes"
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

const (
	hintRecreate = "undo the change, or have Argo CD recreate the object with the annotation argocd.argoproj.io/sync-options: Force=true,Replace=true"
	hintOrphan   = "undo the change, or delete the StatefulSet with kubectl delete --cascade=orphan before the sync, which keeps its pods and claims"
	hintMoveData = "undo the change, or add another under a new name and copy the data over"
	hintRename   = "give the changed object a new name, and point its users at that name"
	hintHook     = "give the changed Job a new name, or make it a sync hook, which Argo CD recreates"
)

// updateKubernetes has no rule for a binding's roleRef, immutable though it is: Argo CD runs
// kubectl auth reconcile first, which recreates the binding.
func updateKubernetes(c *change, ref manifest.Ref) {
	c.hint = hintRecreate
	switch ref.Group() + "/" + ref.Kind {
	case "apps/Deployment", "apps/DaemonSet", "apps/ReplicaSet":
		fixed[metav1.LabelSelector](c, "spec", "selector")
	case "apps/StatefulSet":
		fixed[metav1.LabelSelector](c, "spec", "selector")
		c.hint = hintOrphan
		fixed[string](c, "spec", "serviceName")
		fixed[string](c, "spec", "podManagementPolicy")
		fixed[[]claimTemplate](c, "spec", "volumeClaimTemplates")
	case "batch/Job":
		updateJob(c)
	case "/Service":
		updateService(c)
	case "/PersistentVolumeClaim":
		updateClaim(c)
	case "/PersistentVolume":
		updateVolume(c)
	case "/ConfigMap":
		if frozen(c) {
			fixed[map[string]string](c, "data")
			fixed[map[string][]byte](c, "binaryData")
		}
	case "/Secret":
		fixed[string](c, "type")
		if frozen(c) {
			updateSecretData(c)
		}
	case "storage.k8s.io/StorageClass":
		fixed[string](c, "provisioner")
		fixed[map[string]string](c, "parameters")
		fixed[string](c, "reclaimPolicy")
		fixed[string](c, "volumeBindingMode")
	case "storage.k8s.io/CSIDriver":
		fixed[*bool](c, "spec", "attachRequired")
		fixed[[]string](c, "spec", "volumeLifecycleModes")
	case "scheduling.k8s.io/PriorityClass":
		fixed[int32](c, "value")
		fixed[string](c, "preemptionPolicy")
	case "networking.k8s.io/IngressClass":
		fixed[string](c, "spec", "controller")
	case "node.k8s.io/RuntimeClass":
		fixed[string](c, "handler")
	}
}

// claimTemplate is the part of a claim that an author can meaningfully vary: the server sets its kind and status.
type claimTemplate struct {
	Metadata metav1.ObjectMeta                `json:"metadata"`
	Spec     corev1.PersistentVolumeClaimSpec `json:"spec"`
}

// frozen tells whether a ConfigMap or Secret was immutable, and refuses to thaw it.
func frozen(c *change) bool {
	if c.before["immutable"] != true {
		return false
	}
	c.hint = hintRename
	if c.after["immutable"] != true {
		c.changed(manifest.Keys("immutable"))
	}
	return true
}

func updateSecretData(c *change) {
	old, oldOK := secretData(c.before)
	data, ok := secretData(c.after)
	if !oldOK || !ok {
		return
	}
	for _, key := range keysOf(old, data) {
		was, had := old[key]
		is, has := data[key]
		switch {
		case had && has && bytes.Equal(was, is):
		case get(c.after, "stringData", key) != nil:
			c.changed(manifest.Keys("stringData", key))
		// The server does not keep stringData, so an apply that leaves out such a key may remove nothing.
		case has || get(c.before, "data", key) != nil:
			c.changed(manifest.Keys("data", key))
		}
	}
}

func secretData(secret map[string]any) (map[string][]byte, bool) {
	encoded, encodedOK := decode[map[string][]byte](secret["data"])
	plain, plainOK := decode[map[string]string](secret["stringData"])
	data := map[string][]byte{}
	maps.Copy(data, encoded)
	for key, value := range plain {
		data[key] = []byte(value)
	}
	return data, encodedOK && plainOK
}

func updateService(c *change) {
	spec := pair{c.before, c.after}.in("spec")
	if spec.old["type"] == "ExternalName" || spec.new["type"] == "ExternalName" {
		return
	}
	// The server keeps an address that the new spec leaves out, and only it knows one that the old spec left out.
	old, _ := clusterIP(spec.old)
	address, path := clusterIP(spec.new)
	if address != "" && address != old && (old != "" || address == corev1.ClusterIPNone) {
		c.changed(path)
	}
	if spec.old["type"] == "LoadBalancer" && spec.new["type"] == "LoadBalancer" {
		fixed[*string](c, "spec", "loadBalancerClass")
		if !blank(spec.old["healthCheckNodePort"]) && !blank(spec.new["healthCheckNodePort"]) {
			fixed[int32](c, "spec", "healthCheckNodePort")
		}
	}
}

func clusterIP(spec map[string]any) (string, manifest.Path) {
	if addresses := list(spec, "clusterIPs"); blank(spec["clusterIP"]) && len(addresses) > 0 {
		return text(addresses[0]), manifest.Keys("spec", "clusterIPs").Index(0)
	}
	return text(spec, "clusterIP"), manifest.Keys("spec", "clusterIP")
}
