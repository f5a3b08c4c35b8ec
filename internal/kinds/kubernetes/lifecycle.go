package kubernetes

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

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
		return forgotten()[kind]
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
func forgotten() map[schema.GroupVersionKind]lifecycle {
	const podSecurity = "Pod Security admission"
	of := schema.FromAPIVersionAndKind
	return map[schema.GroupVersionKind]lifecycle{
		of("extensions/v1beta1", "PodSecurityPolicy"):                  {0, 16, podSecurity},
		of("policy/v1beta1", "PodSecurityPolicy"):                      {10, 25, podSecurity},
		of("apiextensions.k8s.io/v1beta1", "CustomResourceDefinition"): {7, 22, "apiextensions.k8s.io/v1"},
		of("apiregistration.k8s.io/v1beta1", "APIService"):             {7, 22, "apiregistration.k8s.io/v1"},
		of("autoscaling/v2beta1", "HorizontalPodAutoscaler"):           {8, 25, "autoscaling/v2"},
		of("autoscaling/v2beta2", "HorizontalPodAutoscaler"):           {12, 26, "autoscaling/v2"},
		of("batch/v2alpha1", "CronJob"):                                {0, 21, "batch/v1"},
	}
}

// DefaultKinds returns the kinds that a release serves by default, and that can be listed and watched.
// types holds the linked Go types of all objects.
func DefaultKinds(types map[schema.GroupVersionKind]reflect.Type, release *version.Version) []schema.GroupVersionKind {
	all := slices.AppendSeq(slices.Collect(maps.Keys(types)), maps.Keys(forgotten()))
	return slices.DeleteFunc(all, func(kind schema.GroupVersionKind) bool {
		_, isLacking := NotServed(kind, types[kind], release)
		return isLacking || !isWatchable(kind.Kind) || !isOnByDefault(kind, lifecycleOf(kind, types[kind]))
	})
}

// isWatchable is false for the kinds that are requests, or that the server does not store as resources.
func isWatchable(kind string) bool {
	others := []string{"Binding", "ComponentStatus", "Eviction", "RangeAllocation", "Scale", "TokenRequest"}
	return !strings.HasSuffix(kind, "Review") && !slices.Contains(others, kind)
}

// isOnByDefault follows the rule that a beta API is off unless it came before 1.24, or is a later version of one
// that did. Flow control has the only such version.
func isOnByDefault(kind schema.GroupVersionKind, life lifecycle) bool {
	if strings.Contains(kind.Version, "beta") {
		return life.introduced < 24 || kind.Group == "flowcontrol.apiserver.k8s.io"
	}
	return !strings.Contains(kind.Version, "alpha")
}
