package kubernetes

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/kubernetes/apiserver"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// restartedPods returns the workloads whose controller replaces pods because their template has changed.
func restartedPods(before, after *kinds.Set) []kinds.Effect {
	var found []kinds.Effect
	for _, member := range after.All() {
		old := before.Get(member.ID)
		isWorkload := member.Is("apps", "Deployment") || member.Is("apps", "StatefulSet") || member.Is("apps", "DaemonSet")
		if old == nil || !isWorkload || replicasOf(old) == 0 || replicasOf(member) == 0 {
			continue
		}
		pace, rolls := podPace(member)
		reasons := kinds.Reasons(old.Object, member.Object, manifest.Keys("spec", "template"))
		if !rolls || len(reasons) == 0 || storesSameTemplate(old, member) {
			continue
		}
		effect := kinds.NewEffect(kinds.RestartPods, member, "restarts the pods of "+member.ID.String())
		effect.Reasons, effect.Note = labelForPods(reasons), pace
		found = append(found, effect)
	}
	return found
}

// storesSameTemplate tells whether a change only spells out a default, or writes the same value in another way.
func storesSameTemplate(old, member *kinds.Member) bool {
	before, after := storedTemplate(old), storedTemplate(member)
	return before != nil && reflect.DeepEqual(before, after)
}

// storedTemplate returns nil for a workload that the server cannot read.
func storedTemplate(member *kinds.Member) any {
	endpoint, known := apiserver.For(kindOf(member.Object), nil)
	if !known {
		return nil
	}
	answer, err := endpoint.Create(member.Data)
	if err != nil {
		return nil
	}
	stored, _ := answer.Stored() // nil if it fails
	return tree.Get(stored, "spec", "template")
}

// labelForPods shortens the labels, and puts images first, and labels and annotations last.
func labelForPods(reasons []kinds.Reason) []kinds.Reason {
	var images, own, marks []kinds.Reason
	for _, reason := range reasons {
		switch pattern := tree.Pattern(reason.Path); {
		case pattern == "spec.template.spec.containers[].image":
			reason.Label = "image"
			images = append(images, reason)
		case len(reason.Path) == 5 && reason.Path[2].Key == "metadata":
			reason.Label = strings.TrimSuffix(reason.Path[3].Key, "s") + " " + reason.Path[4].Key
			marks = append(marks, reason)
		default:
			reason.Label = strings.TrimPrefix(reason.Label, "spec.")
			own = append(own, reason)
		}
	}
	return slices.Concat(images, own, marks)
}

// podPace says how fast pods are replaced, if the strategy states it, and whether they are at all.
func podPace(member *kinds.Member) (pace string, rolls bool) {
	strategy := cmp.Or(member.Text("spec", "strategy", "type"), member.Text("spec", "updateStrategy", "type"))
	switch {
	case strategy == "OnDelete":
		return "", false
	case tree.Get(member.Data, "spec", "paused") == true:
		return "not until the Deployment is resumed", true
	case strategy == "Recreate":
		return "all pods stop before the new ones start", true
	}
	var parts []string
	for _, field := range []string{"strategy", "updateStrategy"} {
		rolling := tree.Map(member.Data, "spec", field, "rollingUpdate")
		if rolling["maxUnavailable"] != nil {
			parts = append(parts, fmt.Sprintf("at most %v unavailable", rolling["maxUnavailable"]))
		}
		if rolling["maxSurge"] != nil {
			parts = append(parts, fmt.Sprintf("at most %v extra", rolling["maxSurge"]))
		}
		if partition, _ := tree.Int(rolling, "partition"); partition > 0 {
			if replicas, given := tree.Int(member.Data, "spec", "replicas"); given && partition >= replicas {
				return "", false
			}
			parts = append(parts, fmt.Sprintf("only those numbered %d and up", partition))
		}
	}
	return strings.Join(parts, ", "), true
}
