package kubernetes

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/kubernetes/scheme"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/kubernetes/apiserver"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Types returns the Go types of Kubernetes' own kinds. The caller must not change the map.
var Types = sync.OnceValue(func() map[schema.GroupVersionKind]reflect.Type {
	types := maps.Clone(scheme.Scheme.AllKnownTypes())
	// The scheme also has lists, options and events.
	maps.DeleteFunc(types, func(_ schema.GroupVersionKind, t reflect.Type) bool {
		return t.NumField() < 2 || t.Field(1).Type != reflect.TypeFor[metav1.ObjectMeta]()
	})
	types[apiregistrationv1.SchemeGroupVersion.WithKind("APIService")] = reflect.TypeFor[apiregistrationv1.APIService]()
	types[apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition")] =
		reflect.TypeFor[apiextensionsv1.CustomResourceDefinition]()
	return types
})

// lifecycle says which releases of Kubernetes 1 serve one version of a kind. What is not known is empty.
type lifecycle struct {
	introduced, removed int
	replacement         string
}

// NotServed returns a finding if a release of Kubernetes lacks one version of a kind.
// If the release is not known, an API that the linked release has removed is only worth a warning.
func NotServed(kind schema.GroupVersionKind, release *version.Version) []finding.Finding {
	if !owns(kind.Group) {
		return nil
	}
	life := lifecycleOf(kind)
	name := kind.Kind + " in " + kind.GroupVersion().String()
	fault := finding.Finding{Code: finding.APINotServed, Path: manifest.Keys("apiVersion")}
	if release == nil {
		release, fault.Refusal = apiserver.Linked(), finding.Never
	}
	switch minor := int(release.Minor()); {
	case release.Major() != 1:
		return nil
	case life.removed > 0 && minor >= life.removed:
		fault.Message = fmt.Sprintf("Kubernetes does not serve %s since 1.%d", name, life.removed)
		if life.replacement != "" {
			fault.Hint = "use " + life.replacement
		}
		// A later removal is only planned, and plans are put off.
		if life.removed > int(apiserver.Linked().Minor()) {
			fault.Refusal = finding.Never
		}
	case minor < life.introduced:
		fault.Message = fmt.Sprintf("Kubernetes does not serve %s before 1.%d", name, life.introduced)
		fault.Refusal = max(fault.Refusal, finding.AsNew)
	default:
		return nil
	}
	return []finding.Finding{fault}
}

func lifecycleOf(kind schema.GroupVersionKind) lifecycle {
	t := Types()[kind]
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
func DefaultKinds(release *version.Version) []schema.GroupVersionKind {
	all := slices.AppendSeq(slices.Collect(maps.Keys(Types())), maps.Keys(forgotten()))
	return slices.DeleteFunc(all, func(kind schema.GroupVersionKind) bool {
		return NotServed(kind, release) != nil || !isWatchable(kind.Kind) || !isOnByDefault(kind)
	})
}

// isWatchable is false for the kinds that are requests, or that the server does not store as resources.
func isWatchable(kind string) bool {
	others := []string{"Binding", "ComponentStatus", "Eviction", "RangeAllocation", "Scale", "TokenRequest"}
	return !strings.HasSuffix(kind, "Review") && !slices.Contains(others, kind)
}

// isOnByDefault follows the rule that a beta API is off unless it came before 1.24, or is a later version of one
// that did. Flow control has the only such version.
func isOnByDefault(kind schema.GroupVersionKind) bool {
	if strings.Contains(kind.Version, "beta") {
		return lifecycleOf(kind).introduced < 24 || kind.Group == "flowcontrol.apiserver.k8s.io"
	}
	return !strings.Contains(kind.Version, "alpha")
}
