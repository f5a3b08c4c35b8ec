package admission

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// updateClaim takes the claim to be bound, and its class to allow growth.
func updateClaim(c *change) {
	c.hint = hintMoveData
	spec := pair{c.before, c.after}.in("spec")
	fixed[[]string](c, "spec", "accessModes")
	fixed[string](c, "spec", "volumeMode")
	fixed[*metav1.LabelSelector](c, "spec", "selector")
	// The cluster fills in these two, and the new spec may merely repeat its choice.
	if spec.old["storageClassName"] != nil {
		fixed[*string](c, "spec", "storageClassName")
	}
	if !blank(spec.old["volumeName"]) {
		fixed[string](c, "spec", "volumeName")
	}
	// The server copies either of these to the other.
	hadSource := spec.old["dataSource"] != nil || spec.old["dataSourceRef"] != nil
	for _, key := range []string{"dataSource", "dataSourceRef"} {
		if spec.new[key] != nil && (spec.old[key] != nil || !hadSource) {
			fixed[*corev1.TypedObjectReference](c, "spec", key)
		}
	}

	size := []string{"spec", "resources", "requests", "storage"}
	old, _ := decode[*resource.Quantity](get(c.before, size...))
	request, _ := decode[*resource.Quantity](get(c.after, size...))
	if old != nil && request != nil && request.Cmp(*old) < 0 {
		c.refuse(manifest.Keys(size...), "cannot shrink from "+old.String()+" to "+request.String(), c.hint)
	}
}

func updateVolume(c *change) {
	c.hint = hintMoveData
	if old, value, ok := stored[corev1.PersistentVolumeSource](c, "spec"); ok {
		source := pair{object(old), object(value)}
		if csi := source.in("csi"); csi.old["controllerExpandSecretRef"] == nil {
			csi.allow("controllerExpandSecretRef")
		}
		c.compare(manifest.Keys("spec"), source.old, source.new)
	}
	fixed[string](c, "spec", "volumeMode")
}
