package admission

import (
	"reflect"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func updateJob(c *change) {
	spec := pair{c.before, c.after}.in("spec")
	// Such a Job removes itself, so the next sync may well create it anew.
	if spec.old["ttlSecondsAfterFinished"] != nil {
		return
	}
	c.hint = hintHook
	// The server makes up a selector that is left out.
	if spec.old["selector"] != nil && spec.new["selector"] != nil {
		fixed[metav1.LabelSelector](c, "spec", "selector")
	}
	updateCompletions(c, spec)
	fixed[string](c, "spec", "completionMode")
	fixed[*int32](c, "spec", "backoffLimitPerIndex")
	fixed[*string](c, "spec", "managedBy")
	fixed[*batchv1.PodFailurePolicy](c, "spec", "podFailurePolicy")
	fixed[*batchv1.SuccessPolicy](c, "spec", "successPolicy")

	old, value, ok := stored[corev1.PodTemplateSpec](c, "spec", "template")
	if !ok {
		return
	}
	template := pair{object(old), object(value)}
	if spec.old["suspend"] == true {
		allowRescheduling(template)
	}
	c.compare(manifest.Keys("spec", "template"), template.old, template.new)
}

func updateCompletions(c *change, spec pair) {
	count := func(value any, otherwise int32) int32 {
		if number, _ := decode[*int32](value); number != nil {
			return *number
		}
		return otherwise
	}
	const unlimited = -1
	old := count(spec.old["completions"], unlimited)
	if spec.old["parallelism"] == nil {
		old = count(spec.old["completions"], 1)
	}
	completions := count(spec.new["completions"], 1)
	switch {
	case reflect.DeepEqual(spec.old["completions"], spec.new["completions"]), old == completions:
	case spec.new["completionMode"] != "Indexed":
		c.changed(manifest.Keys("spec", "completions"))
	case completions != count(spec.new["parallelism"], 1):
		c.refuse(manifest.Keys("spec", "completions"), "can change only together with spec.parallelism", "give both the same value")
	}
}

// allowRescheduling strikes out what may change in a Job that is suspended and has not yet run.
func allowRescheduling(template pair) {
	template.in("metadata").allow("labels", "annotations")
	pod := template.in("spec")
	pod.allow("nodeSelector", "tolerations", "schedulingGates")
	pod.in("affinity").allow("nodeAffinity")
	pod.allowHollow("affinity")
}
