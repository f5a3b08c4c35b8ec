package kubernetes

import (
	"cmp"
	"maps"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/kubernetes/apiserver"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// settle gives a stored object what a running cluster would have added to it. Where the cluster had a choice and
// after names one, it is taken to be the cluster's, since the sync may then succeed.
func settle(live map[string]any, after manifest.Object) {
	spec, wanted := tree.Map(live, "spec"), tree.Map(after.Data, "spec")
	switch after.Text("kind") {
	case "PersistentVolumeClaim":
		live["status"] = map[string]any{"phase": "Bound", "capacity": tree.Get(spec, "resources", "requests")}
		spec["volumeName"] = cmp.Or(spec["volumeName"], wanted["volumeName"], "bound")
	case "Service":
		address := tree.Text(wanted, "clusterIP")
		if apiserver.IsChosen(tree.Text(spec, "clusterIP")) && address != "" && address != "None" {
			spec["clusterIP"], spec["clusterIPs"] = address, []any{address}
		}
		if port, _ := tree.Int(spec, "healthCheckNodePort"); port == apiserver.ChosenPort {
			spec["healthCheckNodePort"] = cmp.Or(wanted["healthCheckNodePort"], spec["healthCheckNodePort"])
		}
	}
}

// withoutNamespace leaves out the namespace, which one revision may spell out and the other leave to Argo CD.
func withoutNamespace(data map[string]any) map[string]any {
	metadata := maps.Clone(tree.Map(data, "metadata"))
	delete(metadata, "namespace")
	data = maps.Clone(data)
	data["metadata"] = metadata
	return data
}

// hintFor says how to get a change made that the cluster refuses, without losing what the object holds.
func hintFor(object manifest.Object, path manifest.Path) string {
	top := path[:min(len(path), 2)].String()
	switch kind := object.Text("kind"); {
	case kind == "StatefulSet" && top != "spec.selector":
		return "undo the change, or delete the StatefulSet with kubectl delete --cascade=orphan before the sync, " +
			"which keeps its pods and claims"
	case top == "spec.volumeName" && tree.Get(object.Data, "spec", "volumeName") == nil:
		return "a bound claim keeps the name of its volume, which Replace=true drops too; do not replace a claim"
	case kind == "PersistentVolumeClaim" || kind == "PersistentVolume":
		return "undo the change, or add another under a new name and copy the data over"
	case kind == "ConfigMap" || kind == "Secret" && top != "type":
		return "give the changed object a new name, and point its users at that name"
	case kind == "Job":
		return "give the changed Job a new name, or make it a sync hook, which Argo CD recreates"
	case kind == "CustomResourceDefinition":
		return "undo the change, since deleting a CRD deletes all its objects"
	}
	return "undo the change, or have Argo CD recreate the object with the annotation " +
		"argocd.argoproj.io/sync-options: Force=true,Replace=true"
}

// shrinkage words the change if it makes a claim smaller. A size is no secret, and it is the one value that we quote.
func shrinkage(before, after manifest.Object, path manifest.Path) string {
	if path.String() != "spec.resources.requests.storage" {
		return ""
	}
	old, oldErr := resource.ParseQuantity(tree.Text(tree.At(before.Data, path)))
	size, err := resource.ParseQuantity(tree.Text(tree.At(after.Data, path)))
	if oldErr != nil || err != nil || size.Cmp(old) >= 0 {
		return "cannot shrink"
	}
	return "cannot shrink from " + old.String() + " to " + size.String()
}
