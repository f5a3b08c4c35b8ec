package kubernetes

import (
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/kubernetes/apiserver"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// lifecycle says which releases of Kubernetes 1 serve one version of a kind. What is not known is empty.
type lifecycle struct {
	introduced, removed int
	replacement         string
}

// NotServed tells whether a release of Kubernetes lacks one version of a kind. t is its Go type, or nil if it has none.
// If the release is not known, an API that the linked release has removed is only worth a warning.
func NotServed(kind schema.GroupVersionKind, t reflect.Type, release *version.Version) (finding.Finding, bool) {
	life := lifecycleOf(kind, t)
	name := kind.Kind + " in " + kind.GroupVersion().String()
	fault := finding.Finding{Code: finding.APINotServed, Path: manifest.Keys("apiVersion")}
	if release == nil {
		release, fault.Refusal = apiserver.Linked(), finding.Never
	}
	switch minor := int(release.Minor()); {
	case release.Major() != 1:
		return fault, false
	case life.removed > 0 && minor >= life.removed:
		fault.Message = fmt.Sprintf("Kubernetes does not serve %s since 1.%d", name, life.removed)
		if life.replacement != "" {
			fault.Hint = "use " + life.replacement
		}
		// A later removal is only planned, and plans are put off.
		if life.removed > int(apiserver.Linked().Minor()) {
			fault.Refusal = finding.Never
		}
		return fault, true
	case minor < life.introduced:
		fault.Message = fmt.Sprintf("Kubernetes does not serve %s before 1.%d", name, life.introduced)
		fault.Refusal = max(fault.Refusal, finding.AsNew)
		return fault, true
	}
	return fault, false
}

func lifecycleOf(kind schema.GroupVersionKind, t reflect.Type) lifecycle {
	if t == nil {
		return forgotten(kind)
	}
	var life lifecycle
	object := reflect.New(t).Interface()
	if marked, ok := object.(interface{ APILifecycleIntroduced() (int, int) }); ok {
		_, life.introduced = marked.APILifecycleIntroduced()
	}
	if marked, ok := object.(interface{ APILifecycleRemoved() (int, int) }); ok {
		_, life.removed = marked.APILifecycleRemoved()
	}
	if marked, ok := object.(interface {
		APILifecycleReplacement() schema.GroupVersionKind
	}); ok {
		life.replacement = marked.APILifecycleReplacement().GroupVersion().String()
	}
	return life
}

// forgotten knows the APIs whose Go types are no longer linked, and so cannot speak for themselves.
func forgotten(kind schema.GroupVersionKind) lifecycle {
	switch apiVersion := kind.GroupVersion().String(); {
	case apiVersion == "extensions/v1beta1" && kind.Kind == "PodSecurityPolicy":
		return lifecycle{removed: 16, replacement: "Pod Security admission"}
	case apiVersion == "policy/v1beta1" && kind.Kind == "PodSecurityPolicy":
		return lifecycle{removed: 25, replacement: "Pod Security admission"}
	case apiVersion == "apiextensions.k8s.io/v1beta1", apiVersion == "apiregistration.k8s.io/v1beta1":
		return lifecycle{removed: 22, replacement: kind.Group + "/v1"}
	case apiVersion == "autoscaling/v2beta1":
		return lifecycle{removed: 25, replacement: "autoscaling/v2"}
	case apiVersion == "autoscaling/v2beta2":
		return lifecycle{removed: 26, replacement: "autoscaling/v2"}
	case apiVersion == "batch/v2alpha1":
		return lifecycle{removed: 21, replacement: "batch/v1"}
	}
	return lifecycle{}
}
